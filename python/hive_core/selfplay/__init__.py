"""Self-play by tree search, on threads or on Ray, saved as shards of training data."""

from hive_core.selfplay._folder import Summary
from hive_core.selfplay._run import run
from hive_core.selfplay._shard import VERSION, Shard, ShardError, load

__all__ = ["VERSION", "Shard", "ShardError", "Summary", "load", "run"]
