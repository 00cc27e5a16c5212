"""Live views in notebooks. Without a kernel or without anywidget, only the static HTML is shown."""

from __future__ import annotations

import functools
import importlib.util
import sys
import traceback
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from deephaven_go import _core
from deephaven_go._notebook.kernel import Kernel

# Starts a session of the engine, which passes its messages to the function and ends with its handle.
Opener: TypeAlias = Callable[[Callable[[str], None]], "_core.Handle"]

_WIDGET = "application/vnd.jupyter.widget-view+json"
_NO_ERROR = ".jp-OutputArea-child:has(.jupyter-widgets):not(:has(.dh-live)):has(+ * .dh-still) { display: none }"


def shell() -> Any:
    """Return the running IPython, or None."""
    get_ipython = getattr(sys.modules.get("IPython"), "get_ipython", None)
    return get_ipython() if get_ipython else None


def is_available() -> bool:
    """Return whether this is a notebook's kernel that has anywidget."""
    return hasattr(shell(), "kernel") and importlib.util.find_spec("anywidget") is not None


def complete_columns() -> None:
    """Make Tab complete the names of columns, if this is IPython."""
    if hasattr(getattr(shell(), "Completer", None), "suppress_competing_matchers"):  # since IPython 8.6
        from deephaven_go._notebook import completion

        completion.install(shell())


@functools.cache
def grid_sources() -> dict[str, str]:
    """Return the grid's modules and style sheets by name."""
    return dict(_core.grid_assets())


@functools.cache
def _kernel() -> Kernel:
    return Kernel(shell())


def _may_add_output() -> bool:
    """Return whether a cell's result or a plain `display` is being formatted, and not an output that can be updated."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if frame.f_code.co_name == "display" and frame.f_globals.get("__name__", "").startswith("IPython."):
            return not frame.f_locals.get("display_id")
    return getattr(shell().displayhook, "msg", None) is not None


def bundle(
    open_session: Opener,
    entry: str = "grid.js",
    sources: Callable[[], Mapping[str, str]] = grid_sources,
    *,
    options: Mapping[str, object] | None = None,
    large: Mapping[str, Callable[[], str]] | None = None,
    fallback: str = "",
) -> dict[str, Any] | None:
    """Return what `_repr_mimebundle_` gives for a view that the entry module mounts, or None if none can be shown.

    If `open_session` is a bound method, a view that was closed can open again for as long as its object lives.
    The fallback is the HTML that is shown whenever the view cannot be.
    """
    if not is_available():
        return None
    from deephaven_go._notebook.widget import LiveView

    files = {"theme.css": grid_sources()["theme.css"], **sources()}
    # JupyterLab shows an error, and not the HTML beside it, for a saved widget whose kernel is gone. So the HTML is an
    # output of its own, after a widget that hides it.
    is_apart = bool(fallback) and _may_add_output()
    view = LiveView(_kernel(), open_session, entry, files, options or {}, large or {}, "" if is_apart else fallback)
    link = {_WIDGET: {"version_major": 2, "version_minor": 1, "model_id": view.model_id}}
    if not is_apart:
        return {**link, "text/html": fallback} if fallback else link
    shell().display_pub.publish({**link, "text/plain": ""})
    return {"text/html": f'<div class="dh-still dh-still-{view.model_id}"><style>{_NO_ERROR}</style>{fallback}</div>'}
