"""Train the engine's network: its features, its PyTorch model, and runs of play, fit and match.

It needs the `train` extra.

>>> from hive_core import Board, evaluate, training
>>> model = training.Model.load()
>>> abs(model.scores([Board()]).item() - evaluate(Board())) < 3
True
"""

try:
    import torch  # noqa: F401
except ModuleNotFoundError as error:
    if error.name != "torch":
        raise
    raise ModuleNotFoundError(
        "hive_core.training needs PyTorch: run `pip install torch`, or install hive-core with its "
        "`train` extra",
        name="torch",
    ) from None

from hive_core.training._fit import Losses, fit
from hive_core.training._model import NUM_FEATURES, Features, Model, export, features
from hive_core.training._run import Generation, train

__all__ = [
    "NUM_FEATURES",
    "Features",
    "Generation",
    "Losses",
    "Model",
    "export",
    "features",
    "fit",
    "train",
]
