"""Registers `jit.Board` with Numba: its type, its boxing and unboxing, and its members.

Each member becomes a call of one of the core's C functions. They are called by name, not by
address, so that code in Numba's cache still works in a later process.
"""

from inspect import Parameter, Signature
from typing import Any, NamedTuple

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core import ir as numba_ir
from numba.core.rewrites import Rewrite, register_rewrite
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

from hive_core._errors import HiveError
from hive_core._native import OBSERVATION_SHAPE, JitBoard

_ABI = JitBoard._constants()["ABI"]
_REFUSALS = {status: (error, message) for status, error, message in JitBoard._refusals()}
_OTHER_THREAD = min(_REFUSALS)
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
    """Whether it can fail for another reason than that a second thread has the board."""
    shape: tuple[int | None, ...] = ()
    """The shape of an array result. None stands for the length that the C function returns."""


_INTEGERS = types.int32[::1]
_PROPERTIES = {
    "turn": types.int64,
    "ply": types.int64,
    "key": types.uint64,
    "stunned": types.int64,
    "repetitions": types.int64,
    "is_over": types.boolean,
    "winner": types.int64,
}
_METHODS = {
    "legal_moves": _Member(_INTEGERS, may_refuse=True, shape=(None,)),
    "moves_of": _Member(_INTEGERS, ("piece",), may_refuse=True, shape=(None,)),
    "priors": _Member(types.float32[::1], may_refuse=True, shape=(None,)),
    "canonical_key": _Member(types.uint64),
    "neighbor": _Member(types.int64, ("cell", "direction"), may_refuse=True),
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
_MEMBERS = _METHODS | {name: _Member(kind) for name, kind in _PROPERTIES.items()}


def _symbol(name: str) -> str:
    return f"hive_core_{_ABI}_{name}"


def call(builder: Any, name: str, *arguments: Any) -> Any:
    """Emit a call of a C function. All of them return a 64-bit integer."""
    kind = ir.FunctionType(_INT, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, _symbol(name))
    function.attributes.add("nounwind")
    if name == "token":
        # It doesn't change while a function runs, so one look-up serves all the function's calls.
        function.attributes.add("readnone")
    return builder.call(function, arguments)


def _call_member(context: Any, builder: Any, name: str, board: Any, *arguments: Any) -> Any:
    handle = fields(context, builder, board).handle
    return call(builder, name, handle, *arguments, call(builder, "token"))


@register_model(BoardType)
class _BoardModel(models.StructModel):
    """`owner` keeps the board alive, unless it is borrowed or the engine has lent it.

    `object` is the Python object of a board that came from Python.
    """

    def __init__(self, manager: Any, board_type: BoardType) -> None:
        members = [("handle", types.voidptr), ("owner", types.MemInfoPointer(types.voidptr))]
        super().__init__(manager, board_type, [*members, ("object", types.voidptr)])


def fields(context: Any, builder: Any, value: Any = None) -> Any:
    """The fields of a board in compiled code, or those of a new one."""
    return cgutils.create_struct_proxy(BOARD)(context, builder, value=value)


@typeof_impl.register(JitBoard)
def _type_of(board: JitBoard, context: Any) -> BoardType:
    return BOARD


@unbox(BoardType)
def _unbox(board_type: BoardType, board: Any, c: Any) -> Any:
    native = fields(c.context, c.builder)
    address = c.pyapi.object_getattr_string(board, "_address")
    native.handle = c.pyapi.long_as_voidptr(address)
    c.pyapi.decref(address)
    native.object = c.builder.bitcast(board, cgutils.voidptr_t)
    if not getattr(c.builder, "borrows_boards", False):
        native.owner = c.pyapi.nrt_meminfo_new_from_pyobject(native.object, board)
    return NativeValue(native._getvalue())


@box(BoardType)
def _box(board_type: BoardType, value: Any, c: Any) -> Any:
    board = fields(c.context, c.builder, value)
    result = cgutils.alloca_once_value(c.builder, c.pyapi.get_null_object())
    is_lent = c.builder.and_(*(cgutils.is_null(c.builder, f) for f in (board.owner, board.object)))
    with c.builder.if_else(is_lent, likely=False) as (lent, owned):
        with lent:
            c.pyapi.err_set_string("PyExc_TypeError", "an evaluation's board can't leave it")
        with owned:
            c.builder.store(_python_object(board, c), result)
    c.context.nrt.decref(c.builder, board_type, value)
    return c.builder.load(result)


def _python_object(board: Any, c: Any) -> Any:
    result = cgutils.alloca_once_value(c.builder, c.builder.bitcast(board.object, c.pyapi.pyobj))
    with c.builder.if_else(cgutils.is_null(c.builder, board.object)) as (copied, given):
        with copied:
            address = call(c.builder, "to_python", board.handle)
            c.builder.store(c.builder.inttoptr(address, c.pyapi.pyobj), result)
        with given:
            c.pyapi.incref(c.builder.load(result))
    return c.builder.load(result)


def _result(context: Any, builder: Any, kind: Any, answer: Any) -> Any:
    if kind == types.none:
        return context.get_dummy_value()
    return cgutils.is_not_null(builder, answer) if kind == types.boolean else answer


def _raise_if_refused(
    context: Any, builder: Any, answer: Any, receiver: Any, may_refuse: bool
) -> None:
    """`receiver` is the board of a method, and None for a property."""
    with cgutils.if_unlikely(builder, builder.icmp_signed("<=", answer, _INT(max(_REFUSALS)))):
        # Numba doesn't release the bound method's reference when an exception leaves the function.
        # Releasing it here too lets Numba remove both that and the matching atomic increment.
        if receiver is not None and not getattr(builder, "_in_try_block", False):
            context.nrt.decref(builder, BOARD, receiver)
        *others, last = _REFUSALS.items() if may_refuse else [(0, _REFUSALS[_OTHER_THREAD])]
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


def _lower(context: Any, builder: Any, name: str, board: Any, *values: Any, is_method: bool) -> Any:
    member, receiver = _MEMBERS[name], board if is_method else None
    if member.shape:
        memory = cgutils.alloca_once(builder, ir.ArrayType(cgutils.voidptr_t, 2))
        values = (*values, context.nrt.get_nrt_api(builder), memory)
    elif member.result == types.uint64:  # A key may be any number, even a refusal's.
        values = (cgutils.alloca_once(builder, _INT),)
    answer = _call_member(context, builder, name, board, *values)
    _raise_if_refused(context, builder, answer, receiver, member.may_refuse)
    if member.shape:
        shape = [answer if length is None else _INT(length) for length in member.shape]
        return _array(context, builder, member.result, shape, memory)
    if member.result == types.uint64:
        return builder.load(values[0])
    return _result(context, builder, member.result, answer)


def _add_property(name: str) -> None:
    @lower_getattr(BoardType, name)
    def lower(context: Any, builder: Any, board_type: BoardType, board: Any) -> Any:
        return _lower(context, builder, name, board, is_method=False)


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
        return _lower(context, builder, name, *arguments, is_method=True)

    return Template


def _is_integer(kind: Any) -> bool:
    return isinstance(kind, types.Integer | types.Boolean)


class _Copy(AbstractTemplate):
    key = "hive_core.jit.Board.copy"

    def generic(self, arguments: Any, keywords: Any) -> Any:
        seed, *others = [*arguments, *keywords.values()] or [types.none]
        if others or set(keywords) - {"seed"} or not (seed == types.none or _is_integer(seed)):
            return None
        named = Signature([Parameter("seed", Parameter.POSITIONAL_OR_KEYWORD, default=None)])
        kind = seed if seed in (types.none, types.uint64) else types.int64
        return signature(BOARD, kind, recvr=BOARD).replace(pysig=named)


@lower_builtin(_Copy.key, BoardType, types.Any)
def _lower_copy(context: Any, builder: Any, call_signature: Any, arguments: Any) -> Any:
    (board, seed), kind = arguments, call_signature.args[-1]
    if kind == types.int64:
        with cgutils.if_unlikely(builder, cgutils.is_neg_int(builder, seed)):
            message = "seed must be from 0 to 2**64 - 1"
            context.call_conv.return_user_exc(builder, HiveError, (message,))
    no_seed = _INT.as_pointer()(None)
    seed = no_seed if kind == types.none else cgutils.alloca_once_value(builder, seed)
    copy, runtime = fields(context, builder), context.nrt.get_nrt_api(builder)
    answer = _call_member(context, builder, "copy", board, seed, runtime, copy._getpointer())
    _raise_if_refused(context, builder, answer, board, may_refuse=True)
    return copy._getvalue()


def _getter(name: str) -> str:
    """The name of the method that gives a property."""
    return f"_get_{name}"


for _name, _address in JitBoard._functions():
    binding.add_symbol(_symbol(_name), _address)
for _name in _PROPERTIES:
    _add_property(_name)
_TEMPLATES = {"copy": _Copy} | {
    _getter(name) if name in _PROPERTIES else name: _add_method(name, member)
    for name, member in _MEMBERS.items()
}


@infer_getattr
class _Attributes(AttributeTemplate):
    key = BoardType

    def generic_resolve(self, board_type: BoardType, name: str) -> Any:
        if name in _TEMPLATES:
            return types.BoundFunction(_TEMPLATES[name], board_type)
        return _PROPERTIES.get(name)


@register_rewrite("after-inference")
class _PropertiesAsCalls(Rewrite):
    """With `parallel=True`, Numba takes an attribute for a constant, and moves it past `push`."""

    def __init__(self, state: Any) -> None:
        self.state = state

    def match(self, function: Any, block: Any, kinds: Any, signatures: Any) -> bool:
        if not self.state.flags.auto_parallel.enabled:
            return False
        for index, statement in enumerate(block.body):
            if (
                isinstance(statement, numba_ir.Assign)
                and isinstance(read := statement.value, numba_ir.Expr)
                and read.op == "getattr"
                and read.attr in _PROPERTIES
                and kinds[read.value.name] in (BOARD, types.Optional(BOARD))
            ):
                self.block, self.index = block, index
                return True
        return False

    def apply(self) -> Any:
        statement, state = self.block.body[self.index], self.state
        name, where = _getter(statement.value.attr), statement.loc
        method = self.block.scope.redefine("$getter", where)
        bound = numba_ir.Expr.getattr(statement.value.value, name, where)
        self.block.body.insert(self.index, numba_ir.Assign(bound, method, where))
        statement.value = numba_ir.Expr.call(method, (), (), where)
        kind = state.typemap[method.name] = types.BoundFunction(_TEMPLATES[name], BOARD)
        state.calltypes[statement.value] = kind.get_call_type(state.typingctx, (), {})
        return self.block
