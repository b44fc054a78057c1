"""Registers `jit.Board` with Numba: its type, its boxing and unboxing, and its members.

Each member becomes a call of one of the core's C functions. They are called by name, not by
address, so that code in Numba's cache still works in a later process.
"""

from inspect import Parameter, Signature
from typing import Any, NamedTuple

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, signature
from numba.extending import (
    NativeValue,
    box,
    infer_getattr,
    lower_builtin,
    lower_getattr,
    models,
    register_model,
    typeof_impl,
    unbox,
)

from hive_core._native import OBSERVATION_SHAPE, JitBoard

_ABI = JitBoard._constants()["ABI"]
_REFUSALS = {status: (error, message) for status, error, message in JitBoard._refusals()}
_INT = ir.IntType(64)


class BoardType(types.Type):
    """The type's name holds the ABI version, so a new version invalidates Numba's cache."""

    def __init__(self) -> None:
        super().__init__(name=f"hive_core.jit.Board(abi={_ABI})")


BOARD = BoardType()


class _Member(NamedTuple):
    result: Any
    parameters: tuple[str, ...] = ()
    may_refuse: bool = False
    shape: tuple[int | None, ...] = ()
    """The shape of an array result. None stands for the length that the C function returns."""


_INTEGERS = types.int32[::1]
_PROPERTIES = {
    "turn": types.int64,
    "ply": types.int64,
    "key": types.uint64,
    "is_over": types.boolean,
    "winner": types.int64,
}
_METHODS = {
    "legal_moves": _Member(_INTEGERS, may_refuse=True, shape=(None,)),
    "legal_move_count": _Member(types.int64),
    "is_legal": _Member(types.boolean, ("code",)),
    "random_move": _Member(types.int64, may_refuse=True),
    "push": _Member(types.none, ("code",), may_refuse=True),
    "push_null": _Member(types.none, may_refuse=True),
    "pop": _Member(types.int64, may_refuse=True),
    "pack_move": _Member(types.int64, ("code",), may_refuse=True),
    "unpack_move": _Member(types.int64, ("packed",)),
    "queen_neighbors": _Member(types.int64, ("color",), may_refuse=True),
    "pinned": _Member(types.int64),
    "in_hand": _Member(types.int64),
    "mobility": _Member(_INTEGERS, may_refuse=True, shape=OBSERVATION_SHAPE[:1]),
    "observe": _Member(types.int8[:, ::1], may_refuse=True, shape=OBSERVATION_SHAPE),
    "evaluate": _Member(types.int64),
    "location": _Member(types.int64, ("piece",), may_refuse=True),
    "level": _Member(types.int64, ("piece",), may_refuse=True),
    "top_at": _Member(types.int64, ("cell",), may_refuse=True),
    "beside": _Member(types.int64, ("cell",), may_refuse=True),
    "distance": _Member(types.int64, ("first", "second"), may_refuse=True),
    "piece_of": _Member(types.int64, ("code",), may_refuse=True),
    "destination": _Member(types.int64, ("code",), may_refuse=True),
}


def _symbol(name: str) -> str:
    return f"hive_core_{_ABI}_{name}"


def _call(builder: Any, name: str, *arguments: Any) -> Any:
    """Emit a call of a C function. All of them return a 64-bit integer."""
    kind = ir.FunctionType(_INT, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, _symbol(name))
    function.attributes.add("nounwind")
    return builder.call(function, arguments)


@register_model(BoardType)
class _BoardModel(models.StructModel):
    """`owner` keeps the Python object alive. A board that the engine lends has none."""

    def __init__(self, manager: Any, board_type: BoardType) -> None:
        members = [("handle", types.voidptr), ("owner", types.MemInfoPointer(types.voidptr))]
        super().__init__(manager, board_type, members)


def fields(context: Any, builder: Any, value: Any = None) -> Any:
    """The fields of a board in compiled code, or those of a new one."""
    return cgutils.create_struct_proxy(BOARD)(context, builder, value=value)


@typeof_impl.register(JitBoard)
def _type_of(board: JitBoard, context: Any) -> BoardType:
    return BOARD


@unbox(BoardType)
def _unbox(board_type: BoardType, board: Any, c: Any) -> Any:
    """Claims the board for this thread until the compiled function returns."""
    native = fields(c.context, c.builder)
    address = c.pyapi.object_getattr_string(board, "_address")
    native.handle = handle = c.pyapi.long_as_voidptr(address)
    c.pyapi.decref(address)
    is_refused = cgutils.is_not_null(c.builder, _call(c.builder, "claim", handle))
    with c.builder.if_else(is_refused, likely=False) as (refused, claimed):
        with refused:
            error, message = _REFUSALS[min(_REFUSALS)]
            error_class = c.pyapi.unserialize(c.pyapi.serialize_object(error))
            c.pyapi.err_set_string(error_class, message)
            c.pyapi.decref(error_class)
        with claimed:
            data = c.builder.bitcast(board, cgutils.voidptr_t)
            native.owner = c.pyapi.nrt_meminfo_new_from_pyobject(data, board)
    return NativeValue(
        native._getvalue(), is_error=is_refused, cleanup=lambda: _call(c.builder, "release", handle)
    )


@box(BoardType)
def _box(board_type: BoardType, value: Any, c: Any) -> Any:
    owner = fields(c.context, c.builder, value).owner
    result = cgutils.alloca_once_value(c.builder, c.pyapi.get_null_object())
    with c.builder.if_else(cgutils.is_null(c.builder, owner), likely=False) as (lent, owned):
        with lent:
            c.pyapi.err_set_string("PyExc_TypeError", "an evaluation's board can't leave it")
        with owned:
            board = c.builder.bitcast(c.context.nrt.meminfo_data(c.builder, owner), c.pyapi.pyobj)
            c.pyapi.incref(board)
            c.builder.store(board, result)
    c.context.nrt.decref(c.builder, board_type, value)
    return c.builder.load(result)


def _result(context: Any, builder: Any, kind: Any, answer: Any) -> Any:
    if kind == types.none:
        return context.get_dummy_value()
    return cgutils.is_not_null(builder, answer) if kind == types.boolean else answer


def _raise_if_refused(context: Any, builder: Any, answer: Any, board: Any) -> None:
    with cgutils.if_unlikely(builder, builder.icmp_signed("<=", answer, _INT(max(_REFUSALS)))):
        # Numba doesn't release the bound method's reference when an exception leaves the function.
        # Releasing it here too lets Numba remove both that and the matching atomic increment.
        if not getattr(builder, "_in_try_block", False):
            context.nrt.decref(builder, BOARD, board)
        *others, last = _REFUSALS.items()
        for status, (error, message) in others:
            with builder.if_then(builder.icmp_signed("==", answer, _INT(status))):
                context.call_conv.return_user_exc(builder, error, (message,))
        context.call_conv.return_user_exc(builder, last[1][0], last[1][1:])


def _array(context: Any, builder: Any, kind: Any, shape: list[Any], memory: Any) -> Any:
    """A C-ordered array over the memory that a C function has filled."""
    owner, data = cgutils.unpack_tuple(builder, builder.load(memory))
    array, size = context.make_array(kind)(context, builder), _INT(kind.dtype.bitwidth // 8)
    strides = [builder.mul(size, length) for length in shape[1:]]
    context.populate_array(
        array,
        data=builder.bitcast(data, array.data.type),
        shape=shape,
        strides=[*strides, size],
        itemsize=size,
        meminfo=owner,
    )
    return array._getvalue()


def _add_property(name: str, kind: Any) -> None:
    @lower_getattr(BoardType, name)
    def lower(context: Any, builder: Any, board_type: BoardType, board: Any) -> Any:
        answer = _call(builder, name, fields(context, builder, board).handle)
        return _result(context, builder, kind, answer)


def _add_method(name: str, member: _Member) -> Any:
    """Register a method's lowering, and return its typing template."""
    kinds = [types.int64] * len(member.parameters)
    named = Signature(
        [Parameter(word, Parameter.POSITIONAL_OR_KEYWORD) for word in member.parameters]
    )

    class Template(AbstractTemplate):
        key = f"hive_core.jit.Board.{name}"

        def generic(self, arguments: Any, keywords: Any) -> Any:
            given = [*arguments, *keywords.values()]
            if tuple(sorted(keywords)) != tuple(sorted(member.parameters[len(arguments) :])):
                return None
            if len(given) != len(kinds) or not all(map(_is_integer, given)):
                return None
            return signature(member.result, *kinds, recvr=BOARD).replace(pysig=named)

    @lower_builtin(Template.key, BoardType, *kinds)
    def lower(context: Any, builder: Any, call_signature: Any, arguments: Any) -> Any:
        board, *values = arguments
        if member.shape:
            memory = cgutils.alloca_once(builder, ir.ArrayType(cgutils.voidptr_t, 2))
            values = [context.nrt.get_nrt_api(builder), memory]
        answer = _call(builder, name, fields(context, builder, board).handle, *values)
        if member.may_refuse:
            _raise_if_refused(context, builder, answer, board)
        if member.shape:
            shape = [answer if length is None else _INT(length) for length in member.shape]
            return _array(context, builder, member.result, shape, memory)
        return _result(context, builder, member.result, answer)

    return Template


def _is_integer(kind: Any) -> bool:
    return isinstance(kind, types.Integer | types.Boolean)


for _name, _address in JitBoard._functions():
    binding.add_symbol(_symbol(_name), _address)
for _name, _kind in _PROPERTIES.items():
    _add_property(_name, _kind)
_TEMPLATES = {name: _add_method(name, member) for name, member in _METHODS.items()}


@infer_getattr
class _Attributes(AttributeTemplate):
    key = BoardType

    def generic_resolve(self, board_type: BoardType, name: str) -> Any:
        if name in _TEMPLATES:
            return types.BoundFunction(_TEMPLATES[name], board_type)
        return _PROPERTIES.get(name)
