"""Self-play by tree search, on threads or on Ray, to make training data.

`run` plays the games and saves them in shards, which are `.npz` files of a few dozen games each.
`from_records` makes shards of recorded games. `load` reads shards back, and `batches` shuffles
their positions for training.
"""

from hive_core.selfplay._batches import Batch, batches
from hive_core.selfplay._folder import Summary
from hive_core.selfplay._from_records import from_records
from hive_core.selfplay._run import run
from hive_core.selfplay._shard import VERSION, Shard, ShardError, load

__all__ = [
    "VERSION",
    "Batch",
    "Shard",
    "ShardError",
    "Summary",
    "batches",
    "from_records",
    "load",
    "run",
]
