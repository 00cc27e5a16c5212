"""Carries messages between the views that widget.js mounts and their sessions in the engine."""

from __future__ import annotations

import functools
import inspect
import json
import threading
import time
import uuid
import weakref
import zlib
from collections.abc import Callable, Mapping
from importlib import resources
from typing import Any

import anywidget
import traitlets

from deephaven_go import _core
from deephaven_go._notebook import Opener
from deephaven_go._notebook.kernel import Kernel
from deephaven_go.dherror import DHError

# A closed browser says nothing, so a view that has been silent for this long is ended. It starts again if it speaks.
LEASE_SECONDS = 300.0
_SWEEP_SECONDS = 60.0
# A loop may display faster than a browser draws. Of the outputs without a view, the newest few hold their tables, and
# some more can still open.
MOST_HOLDING, MOST_KEPT = 32, 500

_outputs: list[LiveView] = []


class LiveView(anywidget.AnyWidget):
    """One output. It holds its table while a view is open, and for a while until the first one is."""

    _esm = resources.files(__package__).joinpath("widget.js").read_text(encoding="utf-8")
    setup = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        kernel: Kernel,
        open_session: Opener,
        entry: str,
        files: Mapping[str, str],
        options: Mapping[str, object],
        large: Mapping[str, Callable[[], str]],
        fallback: str,
    ) -> None:
        version, name = zlib.crc32("".join(files.values()).encode()), uuid.uuid4().hex
        identity = {"version": version, "widget": name, "control": kernel.control_message}
        setup = {**identity, "entry": entry, "options": dict(options), "fallback": fallback}
        super().__init__(model_id=name, setup=setup)
        self._files, self._large = files, large
        self._held: Opener | None = open_session
        self._revive = weakref.WeakMethod(open_session) if inspect.ismethod(open_session) else lambda: None
        self._sessions: dict[str, _core.Handle] = {}
        self._made = time.monotonic()
        self._heard: dict[str, float] = {}
        self._guard = threading.RLock()
        kernel.attach(self, self._receive)
        _register(self)

    def _receive(self, content: dict[str, Any]) -> None:
        view, kind = content["view"], content["kind"]
        if kind == "load":
            name = content["name"]
            files = {name: self._large[name]()} if name else dict(self._files)
            self.send({"view": view, "kind": "files", "name": name, "files": files})
            return
        with self._guard:
            if kind == "close":
                self._end(view)
            elif view in self._sessions or self._start(view, is_new=kind == "open"):
                self._heard[view] = time.monotonic()
                if kind == "message":
                    _core.view_receive(self._sessions[view], content["text"])

    def _start(self, view: str, is_new: bool) -> bool:
        open_session = self._held = self._held or self._revive()
        if open_session is None:
            self.send({"view": view, "kind": "gone"})
            return False

        def send(text: str) -> None:
            self.send({"view": view, "kind": "message", "text": text})

        try:
            self._sessions[view] = open_session(send)
        except DHError as error:
            send(json.dumps({"type": "error", "error": str(error)}))
            return False
        if not is_new:
            self.send({"view": view, "kind": "restarted"})
        return True

    def _end(self, view: str) -> None:
        self._sessions.pop(view, None)
        self._heard.pop(view, None)
        if not self._sessions:
            self._held = None

    def _expire(self, silent_since: float) -> None:
        with self._guard:
            for view in [view for view, heard in self._heard.items() if heard <= silent_since]:
                self._end(view)
            if not self._sessions and self._made <= silent_since:
                self._held = None


def _register(output: LiveView) -> None:
    """Takes no output's guard: its holder may be waiting for the graph's lock, which the caller may have."""
    _start_sweeping()
    _outputs.append(output)
    unseen = [other for other in _outputs if not other._sessions]
    for other in unseen[:-MOST_HOLDING]:
        other._held = None
    for other in unseen[:-MOST_KEPT]:
        _outputs.remove(other)
        other.layout.close()
        other.close()


@functools.cache
def _start_sweeping() -> None:
    def sweep() -> None:
        while True:
            time.sleep(_SWEEP_SECONDS)
            for output in list(_outputs):
                output._expire(time.monotonic() - LEASE_SECONDS)

    threading.Thread(target=sweep, name="deephaven_go views", daemon=True).start()
