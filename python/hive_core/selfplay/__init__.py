"""Self-play by tree search, on threads or on Ray, to make training data.

`run` plays the games and saves them in shards, which are `.npz` files of a few dozen games each.
`load` reads them back.
"""

from hive_core.selfplay._folder import Summary
from hive_core.selfplay._run import run
from hive_core.selfplay._shard import VERSION, Shard, ShardError, load

__all__ = ["VERSION", "Shard", "ShardError", "Summary", "load", "run"]
