"""Tells the core when compiled code that uses a board starts and ends, and raises from `prange`.

A call holds its boards until it ends (see `src/python/claims.rs`). Numba has no hook there for a
board inside a list or a `jitclass`, and it drops exceptions that are raised in a `prange` loop. So
this module wraps three of its code generators. Code that has no board is generated as before.
"""

from collections.abc import Callable, Iterable
from types import SimpleNamespace
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import callconv, cgutils
from numba.core.callwrapper import PyCallWrapper
from numba.np.ufunc.wrappers import _GufuncWrapper
from numba.parfors import parfor_lowering

from hive_core.jit._numba import BOARD, call

# What the threads of a loop share: the loop's frame, and the status of its first exception.
_LOOP = ir.LiteralStructType([ir.IntType(64), callconv.errcode_t, callconv.excinfo_ptr_t])
_NEW_CALL = ir.IntType(64)(0)

_build_wrapper = PyCallWrapper.build_wrapper
_gen_loop_body = _GufuncWrapper.gen_loop_body
_call_parallel_gufunc = parfor_lowering.call_parallel_gufunc


def _has_board(description: Any) -> bool:
    """Whether any variable of a function has a board in it, however deep."""
    return _holds_board([*description.argtypes, *(description.typemap or {}).values()])


def _holds_board(kinds: Iterable[Any]) -> bool:
    left, seen = list(kinds), set()
    while left:
        part = left.pop()
        if part is BOARD:
            return True
        if isinstance(part, types.Type) and id(part) not in seen:
            seen.add(id(part))
            left.extend(vars(part).values())
        elif isinstance(part, tuple | list | dict):
            left.extend(part.values() if isinstance(part, dict) else part)
    return False


def _only_call(blocks: Iterable[Any], is_callee: Callable[[Any], bool]) -> Any:
    instructions = (instruction for block in blocks for instruction in block.instructions)
    [found] = (i for i in instructions if isinstance(i, ir.CallInstr) and is_callee(i.callee))
    return found


def _enclose(instruction: Any, joined: Any = _NEW_CALL) -> Any:
    """Runs a call instruction in a frame of the core, and returns the frame."""
    # Otherwise the callee's look-up of the thread's token could be moved out of the frame.
    instruction.attributes.add("noinline")
    builder = ir.IRBuilder()
    builder.debug_metadata = instruction.metadata.get("dbg")
    builder.position_before(instruction)
    frame = call(builder, "enter", joined)
    builder.position_after(instruction)
    call(builder, "leave", frame)
    return frame


def _call_from_python(self: Any, api: Any, builder: Any, *arguments: Any) -> None:
    # A board that can't outlive the call needs no count of references, whose atomic updates would
    # take a third of a search's time. It could outlive it only in the result or another argument.
    others = [kind for kind in self.fndesc.argtypes if kind is not BOARD]
    builder.borrows_boards = not _holds_board([self.fndesc.restype, *others])
    _build_wrapper(self, api, builder, *arguments)
    if _has_board(self.fndesc):
        _enclose(_only_call(builder.function.blocks, lambda callee: callee is self.func))


def _fields(builder: Any, loop: Any) -> list[Any]:
    return [cgutils.gep_inbounds(builder, loop, 0, index) for index in range(len(_LOOP))]


def _run_iterations(self: Any, builder: Any, api: Any, function: Any, arguments: Any) -> Any:
    """One thread's share of a loop. It joins the loop's call, and leaves its exception there."""
    if not (self.is_parfors and _has_board(self.fndesc)):
        return _gen_loop_body(self, builder, api, function, arguments)
    loop = builder.bitcast(builder.function.args[-1], _LOOP.as_pointer())
    frame, code, exception = _fields(builder, loop)
    joined, block = builder.load(frame), builder.block
    status, _ = self.call_conv.call_function(
        builder, function, self.signature.return_type, self.signature.args, arguments
    )
    _enclose(_only_call([block], lambda callee: callee is function), joined)
    builder.position_at_end(builder.block)
    with cgutils.if_unlikely(builder, status.is_error):
        exchange = builder.cmpxchg(code, callconv.RETCODE_OK, status.code, "monotonic")
        with builder.if_then(builder.extract_value(exchange, 1)):
            builder.store(status.excinfoptr, exception)
    return status.code, status.is_error


def _run_loop(lowerer: Any, body: Any, *arguments: Any) -> None:
    """A whole loop. Its threads get their `_LOOP` through the kernel's unused `data` argument."""
    builder = lowerer.builder
    _call_parallel_gufunc(lowerer, body, *arguments)
    if not _has_board(body.fndesc):
        return
    launch = _only_call(
        builder.function.blocks,
        lambda callee: (
            callee.name.startswith(".kernel.") and callee.name.endswith(body.fndesc.mangled_name)
        ),
    )
    block, loop = builder.block, cgutils.alloca_once(builder, _LOOP)
    new_frame = _enclose(launch)
    builder.position_before(launch)
    frame, code, exception = _fields(builder, loop)
    builder.store(new_frame, frame)
    builder.store(callconv.RETCODE_OK, code)
    launch.replace_usage(launch.args[-1], builder.bitcast(loop, cgutils.voidptr_t))
    builder.position_at_end(block)
    status = SimpleNamespace(code=builder.load(code), excinfoptr=builder.load(exception))
    with cgutils.if_unlikely(builder, builder.icmp_signed("!=", status.code, callconv.RETCODE_OK)):
        lowerer.context.call_conv.return_status_propagate(builder, status)


PyCallWrapper.build_wrapper = _call_from_python
_GufuncWrapper.gen_loop_body = _run_iterations
parfor_lowering.call_parallel_gufunc = _run_loop
