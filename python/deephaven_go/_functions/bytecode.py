"""Runs the bytecode of CPython 3.11 to 3.14 on symbols. Any instruction that is not listed here ends the attempt.

Jumps only go forward, so one pass meets every instruction after all that lead to it. The markers that CPython keeps
under a callable are left off the stack.
"""

import dis
import functools
import types
from collections.abc import Callable, Sequence
from typing import NamedTuple

from deephaven_go._functions import operations
from deephaven_go._functions.symbols import Known, NotCompilableError, Slice, Symbol, Trace, is_scalar

_IGNORED = {"RESUME", "NOP", "NOT_TAKEN", "PRECALL", "PUSH_NULL", "COPY_FREE_VARS", "EXTENDED_ARG"}
_UNARY = {"UNARY_NEGATIVE": "neg", "UNARY_POSITIVE": "pos", "UNARY_INVERT": "invert"}
_EXPLANATIONS = {
    ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR", "STORE_SUBSCR", "STORE_SLICE"): "it has a side effect",
    ("GET_ITER", "JUMP_BACKWARD", "POP_JUMP_BACKWARD"): "it has a loop",
    ("BUILD_", "LIST_", "DICT_", "SET_"): "it builds a collection",
    ("MAKE_",): "it defines a function",
    ("FORMAT_", "CONVERT_VALUE"): "it formats a value",
    ("IMPORT_",): "it imports",
}


class _State(NamedTuple):
    path: int
    stack: list[Symbol]
    variables: dict[str, Symbol]


@functools.lru_cache(256)
def _read(code: types.CodeType) -> tuple[list[dis.Instruction], set[int]]:
    """Return the instructions, and the offsets from which they run straight into a raise."""
    instructions = list(dis.get_instructions(code))
    offsets, raises = set(), False
    for instruction in reversed(instructions):
        leaves = instruction.opcode in dis.hasjrel or instruction.opname.startswith("RETURN")
        raises = instruction.opname == "RAISE_VARARGS" or (raises and not leaves)
        if raises:
            offsets.add(instruction.offset)
    return instructions, offsets


class Run:
    """One call of a function."""

    def __init__(
        self,
        trace: Trace,
        code: types.CodeType,
        variables: dict[str, Symbol],
        load_global: Callable[[str], Symbol],
        call: Callable[[Symbol, Sequence[Symbol], dict[str, Symbol]], Symbol],
    ) -> None:
        self.trace, self.code, self.load_global, self.call = trace, code, load_global, call
        self.stack: list[Symbol] = []
        self.variables = variables
        self.keywords: tuple[str, ...] = ()
        self.reachable = True
        self.waiting: dict[int, _State] = {}  # by the offset that they jump to; -1 is the function's end

    def result(self) -> Symbol:
        path, (instructions, raising) = self.trace.path, _read(self.code)
        for instruction in instructions:
            if instruction.offset in self.waiting:
                if self.reachable:
                    self._jump(instruction.offset, self.trace.path)
                self.trace.path, self.stack, self.variables = self.waiting.pop(instruction.offset)
                self.reachable = True
            if self.reachable and instruction.offset in raising:
                self.trace.apply("raise")
                self.reachable = False
            elif self.reachable and instruction.opname not in _IGNORED:
                self._execute(instruction)
        if -1 not in self.waiting:
            raise NotCompilableError("it always raises")
        self.trace.path = path
        return self.waiting[-1].stack[0]

    def _jump(self, target: int, path: int) -> None:
        state, other = _State(path, list(self.stack), dict(self.variables)), self.waiting.get(target)
        if other is not None:
            stack = [self.trace.choose(other.path, *pair) for pair in zip(other.stack, state.stack, strict=True)]
            # A variable that one side lacks counts as unbound.
            shared = [name for name in state.variables if name in other.variables]
            merged = {
                name: self.trace.choose(other.path, other.variables[name], state.variables[name]) for name in shared
            }
            state = _State(self.trace.combine("or", other.path, path), stack, merged)
        self.waiting[target] = state

    def _branch(self, target: int, condition: Symbol, sense: bool) -> None:
        if isinstance(condition, Known) and is_scalar(condition):
            if bool(condition.value) == sense:
                self._jump(target, self.trace.path)
                self.reachable = False
            return
        taken = self.trace.combine("truth" if sense else "not", condition)
        self._jump(target, self.trace.combine("and", self.trace.path, taken))
        self.trace.path = self.trace.combine("and", self.trace.path, self.trace.combine("not", taken))

    def _pop(self, count: int) -> tuple[Symbol, ...]:
        return tuple(reversed([self.stack.pop() for _ in range(count)]))

    def _load(self, name: str) -> Symbol:
        if name not in self.variables:
            raise NotCompilableError(f"its variable {name} may be unbound")
        return self.variables[name]

    def _negated(self, condition: Symbol, negate: object) -> Symbol:
        if isinstance(condition, Known) and is_scalar(condition):
            return Known(bool(condition.value) != bool(negate))
        return self.trace.combine("not" if negate else "truth", condition)

    def _execute(self, instruction: dis.Instruction) -> None:
        name, stack, value = instruction.opname.replace("_BORROW", ""), self.stack, instruction.argval
        match name.replace("_FORWARD", ""):
            case "RETURN_VALUE" | "RETURN_CONST":
                self.stack, self.variables = [Known(value) if name == "RETURN_CONST" else stack.pop()], {}
                self._branch(-1, Known(True), True)
            case "JUMP" | "JUMP_NO_INTERRUPT":
                self._branch(value, Known(True), True)
            case "POP_JUMP_IF_TRUE" | "POP_JUMP_IF_FALSE":
                self._branch(value, stack.pop(), name.endswith("TRUE"))
            case "POP_JUMP_IF_NONE" | "POP_JUMP_IF_NOT_NONE":
                self._branch(value, operations.identical(self.trace, stack.pop(), Known(None)), "NOT" not in name)
            case "JUMP_IF_TRUE_OR_POP" | "JUMP_IF_FALSE_OR_POP":
                self._branch(value, stack[-1], "TRUE" in name)
                stack.pop()
            case "POP_TOP":
                if not isinstance(stack.pop(), int | Known | tuple):
                    raise NotCompilableError("it reads an attribute")
            case "SWAP":
                stack[-1], stack[-value] = stack[-value], stack[-1]
            case "STORE_FAST":
                self.variables[value] = stack.pop()
            case "STORE_FAST_STORE_FAST":
                self.variables[value[0]] = stack.pop()
                self.variables[value[1]] = stack.pop()
            case "STORE_FAST_LOAD_FAST":
                self.variables[value[0]] = stack.pop()
                stack.append(self._load(value[1]))
            case "LOAD_FAST_LOAD_FAST":
                stack.extend(map(self._load, value))
            case "KW_NAMES":
                self.keywords = self.code.co_consts[instruction.arg or 0]
            case "UNPACK_SEQUENCE":
                items = operations.members(self.trace, stack.pop())
                if items is None or len(items) != value:
                    raise NotCompilableError("it unpacks something other than a tuple of that length")
                stack.extend(reversed(items))
            case _:
                stack.append(self._evaluate(name, instruction))

    def _evaluate(self, name: str, instruction: dis.Instruction) -> Symbol:
        trace, pop, value = self.trace, self._pop, instruction.argval
        match name:
            case "LOAD_CONST" | "LOAD_SMALL_INT":
                return Known(value)
            case "LOAD_FAST" | "LOAD_FAST_CHECK" | "LOAD_DEREF":
                return self._load(value)
            case "LOAD_GLOBAL":
                return self.load_global(value)
            case "LOAD_ATTR" | "LOAD_METHOD":
                return operations.attribute(trace, self.stack.pop(), value)
            case "COPY":
                return self.stack[-int(value)]
            case "BINARY_SUBSCR" | "BINARY_OP" if name == "BINARY_SUBSCR" or instruction.argrepr == "[]":
                return operations.subscript(trace, *pop(2))
            case "BINARY_SLICE":
                container, *bounds = pop(3)
                return operations.subscript(trace, container, Slice(tuple(bounds)))
            case "BINARY_OP":
                return operations.operate(trace, instruction.argrepr.removesuffix("="), *pop(2))
            case "COMPARE_OP":
                return trace.apply(value, *pop(2))
            case "IS_OP":
                return self._negated(operations.identical(trace, *pop(2)), instruction.arg)
            case "CONTAINS_OP":
                return self._negated(operations.contains(trace, *pop(2)), instruction.arg)
            case "TO_BOOL" | "UNARY_NOT":
                return self._negated(self.stack.pop(), name == "UNARY_NOT")
            case "CALL_INTRINSIC_1" if instruction.argrepr == "INTRINSIC_UNARY_POSITIVE":
                return trace.apply("pos", *pop(1))
            case "BUILD_TUPLE":
                return pop(value)
            case "BUILD_SLICE":
                return Slice(pop(value))
            case "FORMAT_SIMPLE" | "FORMAT_VALUE" if not instruction.arg:
                return trace.apply("to str", *pop(1))
            case "BUILD_STRING":
                text, *parts = pop(value)
                for part in parts:
                    text = trace.apply("+", text, part)
                return text
            case "CALL" | "CALL_KW":
                names = self.stack.pop() if name == "CALL_KW" else None
                keywords, self.keywords = names.value if isinstance(names, Known) else self.keywords, ()
                given = dict(zip(keywords, pop(len(keywords)), strict=True))
                callee, *args = pop(value - len(keywords) + 1)
                return self.call(callee, args, given)
        if name in _UNARY:
            return operations.operate(trace, _UNARY[name], *pop(1))
        reason = next((text for prefixes, text in _EXPLANATIONS.items() if name.startswith(prefixes)), None)
        raise NotCompilableError(reason or f"it uses the instruction {name}")
