"""Scopes that end a group of listeners together.

No script needs them: a table lives exactly as long as something refers to it, inside a scope or not.
"""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from typing import Self

from deephaven_go.dherror import DHError


class _Open(threading.local):
    def __init__(self) -> None:
        self.scopes: list[SimpleLivenessScope] = []


_open = _Open()


class SimpleLivenessScope:
    """Holds tables and listeners. When it ends it lets go of the tables and stops the listeners."""

    def __init__(self) -> None:
        self._managed: dict[int, object] = {}

    def manage(self, referent: object) -> None:
        """Hold the object until the scope ends."""
        self._managed[id(referent)] = referent

    def unmanage(self, referent: object) -> None:
        """Forget the object."""
        self._managed.pop(id(referent), None)

    def preserve(self, referent: object) -> None:
        """Let the object outlive this scope, which must be the innermost open one."""
        if not _open.scopes or _open.scopes[-1] is not self:
            raise DHError(message="only the innermost open scope can preserve an object")
        self.unmanage(referent)
        if len(_open.scopes) > 1:
            _open.scopes[-2].manage(referent)

    @contextlib.contextmanager
    def _opened(self) -> Iterator[Self]:
        _open.scopes.append(self)
        try:
            yield self
        finally:
            _open.scopes.pop()

    def _release(self) -> None:
        managed, self._managed = self._managed, {}
        for referent in managed.values():
            if stop := getattr(referent, "stop", None):
                stop()


class LivenessScope(SimpleLivenessScope):
    """A scope that can be opened many times, and ends with ``release``."""

    def open(self) -> contextlib.AbstractContextManager[Self]:
        """Within the block, the scope manages each listener that this thread starts."""
        return self._opened()

    def release(self) -> None:
        """End the scope."""
        self._release()


@contextlib.contextmanager
def liveness_scope() -> Iterator[SimpleLivenessScope]:
    """A scope for one block, or for each call of a decorated function."""
    scope = SimpleLivenessScope()
    try:
        with scope._opened():
            yield scope
    finally:
        scope._release()


def is_liveness_referent(referent: object) -> bool:
    """Whether the object is a table or a listener's handle."""
    return hasattr(referent, "is_refreshing") or hasattr(referent, "stop")


def _manage(referent: object) -> None:
    if _open.scopes:
        _open.scopes[-1].manage(referent)
