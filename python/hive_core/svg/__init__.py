"""Pictures of positions, as SVG that reads on light and dark pages."""

from hive_core.svg._board import board

__all__ = ["board"]
