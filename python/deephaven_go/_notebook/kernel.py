"""How a view's messages get into the kernel without disturbing it.

A widget's own messages wait while a cell runs, and each becomes the request that output is credited to, so that what a
listener prints would reach no cell. The control channel has neither fault, and widget.js uses it where it can.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any

_CONTROL_MESSAGE = "deephaven_go_view"


class Kernel:
    """One is enough for a process."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._receivers: dict[str, weakref.WeakMethod[Callable[[dict[str, Any]], None]]] = {}
        self._note_cell()
        shell.events.register("pre_run_cell", self._note_cell)
        handlers = getattr(shell.kernel, "control_handlers", None)
        self.control_message = None if handlers is None else _CONTROL_MESSAGE
        if handlers is not None:
            handlers[_CONTROL_MESSAGE] = self._dispatch

    def attach(self, widget: Any, receive: Callable[[dict[str, Any]], None]) -> None:
        """Pass a widget's messages, by whichever way they come, to one of its methods."""
        name = widget.model_id
        self._receivers[name] = weakref.WeakMethod(receive, lambda _: self._receivers.pop(name))

        def on_message(_: object, content: dict[str, Any], buffers: object) -> None:
            if self._cell is not None:
                self._shell.set_parent(self._cell)
            receive(content)

        widget.on_msg(on_message)

    def _note_cell(self, *_: object) -> None:
        self._cell = getattr(self._shell, "parent_header", None)

    def _dispatch(self, stream: object, identities: object, message: dict[str, Any]) -> None:
        content = message["content"]
        if (receiver := self._receivers.get(content["widget"])) and (receive := receiver()):
            receive(content)
