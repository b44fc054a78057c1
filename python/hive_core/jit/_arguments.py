"""Keeps an evaluation's arguments in memory, in the form that compiled code reads.

An array is kept as a view of the user's, so later changes to it are seen. The view has no count of
references, for which the engine's threads would compete: the engine keeps the array itself alive.
"""

from collections.abc import Iterator
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.errors import NumbaError
from numba.core.typing import signature as signature_of
from numba.extending import intrinsic
from numpy.typing import NDArray

_PLAIN = types.Array, types.Number, types.Boolean, types.NoneType
# Python's object for each of these owns the same memory that compiled code sees.
_SHARED = types.ListType, types.DictType, types.ClassInstanceType


def type_of(arguments: tuple[object, ...]) -> Any:
    """The Numba type of the tuple. It raises `TypeError` for an argument that can't be kept."""
    for index, argument in enumerate(arguments):
        try:
            is_kept = all(isinstance(leaf, _PLAIN + _SHARED) for leaf in _leaves(argument))
        except (ValueError, NumbaError):
            is_kept = False
        if not is_kept:
            raise TypeError(
                f"arguments[{index}] is a {type(argument).__name__}, which compiled code can't "
                "keep: give NumPy arrays, numbers, Numba's own containers, or tuples of those"
            )
    return numba.typeof(arguments)


def _leaves(argument: object) -> Iterator[Any]:
    if isinstance(argument, tuple):
        for part in argument:
            yield from _leaves(part)
    else:
        yield numba.typeof(argument)


def stored(arguments: tuple[object, ...]) -> NDArray[np.uint8]:
    """The memory for `loader`. It is valid only while the arguments are alive."""
    memory: NDArray[np.uint8] = _stored(arguments) if arguments else np.empty(1, np.uint8)
    return memory


@numba.njit
def _stored(arguments: Any) -> Any:
    memory = np.empty(_size_of(arguments), np.uint8)
    _store(memory.ctypes.data, arguments)
    return memory


@intrinsic
def _size_of(typing_context: Any, kind: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.intp_t(context.get_abi_sizeof(arguments[0].type))

    return types.intp(kind), generate


@intrinsic
def _store(typing_context: Any, address: Any, kind: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = _without_owners(context, builder, kind, arguments[1])
        builder.store(value, builder.inttoptr(arguments[0], value.type.as_pointer()), align=1)
        return context.get_dummy_value()

    return types.none(address, kind), generate


def _without_owners(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, value)
        array.meminfo = array.meminfo.type(None)
        array.parent = array.parent.type(None)
        return array._getvalue()
    for index, part_kind in enumerate(kind if isinstance(kind, types.BaseTuple) else ()):
        part = _without_owners(context, builder, part_kind, builder.extract_value(value, index))
        value = builder.insert_value(value, part, index)
    return value


def loader(kind: Any) -> Any:
    """A function for compiled code, from the address of `stored` arguments to their tuple."""

    @intrinsic
    def load(typing_context: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pointer = builder.bitcast(arguments[0], context.get_value_type(kind).as_pointer())
            value = builder.load(pointer, align=1)
            context.nrt.incref(builder, kind, value)
            return value

        return signature_of(kind, types.voidptr), generate

    return load
