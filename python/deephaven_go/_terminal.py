"""The web page's console: scripts with their output, completion and interruption."""

from __future__ import annotations

import ast
import contextlib
import ctypes
import json
import re
import rlcompleter
import sys
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    from deephaven_go._console import Console

_MOST_OUTPUT = 100_000
_MOST_COMPLETIONS = 100


def _raise_in(thread: int, error: type[BaseException] | None) -> None:
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), error and ctypes.py_object(error))


class _Capture:
    """A stream that keeps the end of what one thread writes, and passes on what others do."""

    def __init__(self, stream: TextIO, parts: list[str]) -> None:
        self._stream, self._parts, self._thread, self._size = stream, parts, threading.get_ident(), 0

    def write(self, text: str) -> int:
        if threading.get_ident() != self._thread:
            return self._stream.write(text)
        self._size += len(text)
        self._parts.append(text)
        if self._size > 2 * _MOST_OUTPUT:
            self._parts[:], self._size = ["…\n", "".join(self._parts)[-_MOST_OUTPUT:]], _MOST_OUTPUT
        return len(text)

    def end(self) -> None:
        self._thread = 0  # a log handler may have kept this stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class Terminal:
    """Answers the requests of all open pages."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._running: int | None = None
        self._switch = threading.Lock()

    def answer(self, request: str) -> str:
        """Take ``{"run": code}``, ``{"complete": text}`` or ``{"stop": true}``."""
        match json.loads(request):
            case {"run": str(code)}:
                output: list[str] = []
                error = self._console.attempt(lambda: self._run(code, output))
                return json.dumps({"output": "".join(output), "error": error})
            case {"complete": str(text)}:
                return json.dumps(self._complete(text))
            case {"stop": True}:
                with self._switch:
                    if (thread := self._running) is not None:
                        _raise_in(thread, KeyboardInterrupt)
        return "{}"

    @contextlib.contextmanager
    def _watched(self, output: list[str]) -> Iterator[None]:
        out, err = _Capture(sys.stdout, output), _Capture(sys.stderr, output)
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                self._running = threading.get_ident()
                yield
            finally:
                self._running = None
                with self._switch:
                    _raise_in(threading.get_ident(), None)  # takes back a stop that came too late
                out.end()
                err.end()

    def _run(self, code: str, output: list[str]) -> None:
        variables, script = self._console.globals, ast.parse(code, "<console>")
        last = script.body.pop() if script.body and isinstance(script.body[-1], ast.Expr) else None
        with self._watched(output):
            exec(compile(script, "<console>", "exec", dont_inherit=True), variables)
            if isinstance(last, ast.Expr):
                value = eval(compile(ast.Expression(last.value), "<console>", "eval"), variables)
                if value is not None:
                    print(repr(value))

    def _complete(self, text: str) -> dict[str, object]:
        word = re.split(r"[^\w.]", text[-200:])[-1]
        completer = rlcompleter.Completer(self._console.globals)
        found = completer.attr_matches(word) if "." in word else completer.global_matches(word) if word else []
        return {"word": word, "matches": sorted({match.rstrip("(): ") for match in found})[:_MOST_COMPLETIONS]}
