"""Base classes for results. They aren't tuples, so that a later release can add fields."""

from functools import cache
from typing import TYPE_CHECKING, ClassVar, dataclass_transform

from hive_core._errors import HiveError

_PICKLE_VERSION = 1


class Versioned:
    """Pickles its attributes by name, under a version.

    A field that is added later needs a default in its class, which old pickles then fall back on.
    """

    __slots__ = ()

    def _derived(self) -> dict[str, object]:
        """The fields that are computed from the others. They are in `vars()`, but not pickled."""
        return {}

    def __getstate__(self) -> tuple[int, dict[str, object]]:
        derived = self._derived()
        return _PICKLE_VERSION, {k: v for k, v in vars(self).items() if k not in derived}

    def __setstate__(self, state: object) -> None:
        match unpickled(type(self).__name__, state, _PICKLE_VERSION):
            case [dict(fields)]:
                vars(self).update(fields)
                try:
                    vars(self).update(self._derived())
                except (AttributeError, LookupError, TypeError):
                    raise damaged(type(self).__name__) from None
            case _:
                raise damaged(type(self).__name__)


def unpickled(what: str, state: object, version: int) -> list[object]:
    """The rest of a pickle's state, after checking that this release can read its version."""
    match state:
        case (int(found), *rest) if found == version:
            return rest
        case (int(found), *_) if found > version:
            raise HiveError(
                f"the pickled {what} has format {found}: it is damaged, or from a later release"
            )
    raise damaged(what)


def damaged(what: str) -> HiveError:
    """The error for a pickled state that has the wrong shape."""
    return HiveError(f"the pickled {what} is damaged: its state has the wrong shape")


@cache
def _dataclass_like(kind: "type[Frozen]") -> type:
    from dataclasses import make_dataclass

    return make_dataclass(kind.__name__, kind._fields.items(), frozen=True)


class _DataclassAttribute:
    """An attribute by which `dataclasses` knows its classes, made when it is first read."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> object:
        return getattr(_dataclass_like(owner), self._name)


@dataclass_transform(frozen_default=True)
class Frozen(Versioned):
    """A frozen dataclass that doesn't import `dataclasses`, which slows start-up.

    It is for the results of the root package. Others are dataclasses that extend `Versioned`.
    """

    _fields: ClassVar[dict[str, object]] = {}

    def __init_subclass__(cls) -> None:
        cls._fields = cls._fields | cls.__annotations__

    if not TYPE_CHECKING:  # Type checkers derive these from the fields.
        __dataclass_fields__ = _DataclassAttribute()
        __dataclass_params__ = _DataclassAttribute()

        def __init__(self, *values, **named):
            fields = dict(zip(self._fields, values, strict=False), **named)
            if len(values) + len(named) != len(fields) or fields.keys() != self._fields.keys():
                raise TypeError(f"{type(self).__name__} takes {', '.join(self._fields)}")
            vars(self).update(fields)

        def __setattr__(self, name, value):
            raise AttributeError(f"can't set {name!r}: a {type(self).__name__} is immutable")

        def __delattr__(self, name):
            raise AttributeError(f"can't delete {name!r}: a {type(self).__name__} is immutable")

    def _compared(self) -> tuple[object, ...]:
        return tuple(getattr(self, name) for name in self._fields)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Frozen) or type(other) is not type(self):
            return NotImplemented
        return self._compared() == other._compared()

    def __hash__(self) -> int:
        return hash(self._compared())

    def __repr__(self) -> str:
        fields = (f"{name}={getattr(self, name)!r}" for name in self._fields)
        return f"{type(self).__name__}({', '.join(fields)})"
