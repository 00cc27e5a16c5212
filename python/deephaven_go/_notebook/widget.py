"""Carries messages between the views that widget.js mounts and their sessions in the engine."""

from __future__ import annotations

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


class LiveView(anywidget.AnyWidget):
    """One output. It holds its table while a view is open, and until the first one is."""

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
        self._heard: dict[str, float] = {}
        self._guard = threading.RLock()
        self._expiry: threading.Timer | None = None
        self._expire_later()
        kernel.attach(self, self._receive)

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
        self._held = self._held or self._revive()
        if self._held is None:
            self.send({"view": view, "kind": "gone"})
            return False

        def send(text: str) -> None:
            self.send({"view": view, "kind": "message", "text": text})

        try:
            self._sessions[view] = self._held(send)
        except DHError as error:
            send(json.dumps({"type": "error", "error": str(error)}))
            return False
        self._expire_later()
        if not is_new:
            self.send({"view": view, "kind": "restarted"})
        return True

    def _end(self, view: str) -> None:
        self._sessions.pop(view, None)
        self._heard.pop(view, None)
        if not self._sessions:
            self._held = None
            if self._expiry is not None:
                self._expiry.cancel()
                self._expiry = None

    def _expire_later(self) -> None:
        if self._expiry is None:
            self._expiry = threading.Timer(LEASE_SECONDS, self._expire)
            self._expiry.daemon = True
            self._expiry.start()

    def _expire(self) -> None:
        with self._guard:
            self._expiry = None
            for view, heard in list(self._heard.items()):
                if time.monotonic() - heard >= LEASE_SECONDS:
                    self._end(view)
            if self._sessions:
                self._expire_later()
            else:
                self._held = None
