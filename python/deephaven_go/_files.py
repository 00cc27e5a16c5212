"""Gives the engine a local path for a path, a URL or a file object, and shows the progress of its work."""

from __future__ import annotations

import io
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any, TypeAlias, TypeVar, cast

from deephaven_go import _core
from deephaven_go.dherror import DHError

Path: TypeAlias = "str | os.PathLike[str]"
Place: TypeAlias = "Path | IO[Any]"

_TIMEOUT_SECONDS = 60
_COPY_BYTES = 1 << 20
_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.1
_BAR_WIDTH = 30

_Result = TypeVar("_Result")
_loading = False


def local_path(path: object) -> str:
    """Return a path or a file: URL as an absolute path, so that a table is not affected by a later chdir."""
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise DHError(message=f"expected a path, not {path!r:.80}")
    text = os.fsdecode(path)
    scheme, is_url, _ = text.partition("://")
    if is_url and scheme == "file":
        from urllib.parse import unquote, urlsplit

        return unquote(urlsplit(text).path)
    if is_url and scheme.isalnum():
        raise DHError(message=f"a {scheme}:// address cannot be used here; give a local path")
    return os.path.join(os.getcwd(), os.path.expanduser(text)) if not os.path.isabs(text) else text


def label(place: Place) -> str:
    """Return a name for messages, without a URL's password or query."""
    if not isinstance(place, str | os.PathLike):
        return str(getattr(place, "name", "the file object"))
    if not _is_web(place):
        return os.fsdecode(place)
    from urllib.parse import urlsplit

    parts = urlsplit(str(place))
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


@contextmanager
def source(place: Place) -> Iterator[str]:
    """Yield a path with the contents of the place."""
    if not _is_web(place) and not hasattr(place, "read"):
        yield local_path(place)
        return
    import http.client
    import tempfile

    with tempfile.NamedTemporaryFile() as copy:
        try:
            if isinstance(place, str):
                _download(place, copy)
            else:
                _copy(place, copy)
            copy.flush()
        except (OSError, ValueError, EOFError, http.client.HTTPException) as error:
            raise DHError(error, f"cannot read {label(place)}") from error
        yield copy.name


@contextmanager
def target(place: Place) -> Iterator[str]:
    """Yield a path whose contents end up in the place."""
    if not hasattr(place, "write"):
        yield local_path(place)
        return
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "table")
        yield path
        is_text = isinstance(place, io.TextIOBase) or hasattr(place, "encoding")
        with open(path, encoding="utf-8", newline="") if is_text else open(path, "rb") as written:
            shutil.copyfileobj(written, cast("IO[Any]", place))


@contextmanager
def progress(action: str) -> Iterator[_core.Handle]:
    """Yield the engine's counter. On a terminal or in a notebook, work that takes over a second shows a bar."""
    counter = _core.new_progress()
    with _bar(action, lambda: _core.progress_share(counter)):
        yield counter


def loading(work: Callable[..., _Result], *arguments: object) -> _Result:
    """Do work that may read lazy Parquet columns. The main thread's outermost call shows how far it has come."""
    global _loading
    if _loading or threading.current_thread() is not threading.main_thread():
        return work(*arguments)
    if (counter := _core.loading_progress()) is None:
        return work(*arguments)
    try:
        _loading = True
        with _bar("Loading Parquet", lambda: _core.progress_share(counter) or None):
            return work(*arguments)
    finally:
        _loading = False


@contextmanager
def _bar(action: str, measure: Callable[[], float | None]) -> Iterator[None]:
    """Show the share that is done, unless that is None."""
    stream = sys.stderr
    if stream is None or not (stream.isatty() or "ipykernel" in sys.modules):
        yield
        return
    finished = threading.Event()
    drawer = threading.Thread(target=_draw, args=(action, measure, stream, finished), daemon=True)
    try:
        drawer.start()
        yield
    finally:
        finished.set()
        if drawer.is_alive():
            drawer.join()


def _draw(action: str, measure: Callable[[], float | None], stream: IO[str], finished: threading.Event) -> None:
    line = ""
    while not finished.wait(_REDRAW_SECONDS if line else _QUIET_SECONDS):
        if (share := measure()) is None:
            continue
        line = f"{action} [{'#' * int(share * _BAR_WIDTH):.<{_BAR_WIDTH}}] {share:4.0%}"
        print("\r" + line, end="", file=stream, flush=True)
    if line:
        print("\r" + " " * len(line) + "\r", end="", file=stream, flush=True)


def _is_web(place: object) -> bool:
    return isinstance(place, str) and place.lower().startswith(("http://", "https://"))


def _download(url: str, copy: IO[bytes]) -> None:
    import urllib.request

    if "@" in url.split("/")[2]:
        raise ValueError("a URL cannot hold a password; open it yourself and pass the response")
    with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
        size = response.length
        with _bar("Downloading", lambda: 1 - response.length / size if size else None):
            _copy(response, copy)
        if response.length:
            raise EOFError(f"the connection ended {response.length} bytes early")


def _copy(opened: Any, copy: IO[bytes]) -> None:
    while data := opened.read(_COPY_BYTES):
        copy.write(data.encode() if isinstance(data, str) else data)
