"""JupyterLab on loopback, and a notebook in it that a test types into."""

import contextlib
import json
import os
import secrets
import subprocess
import sys

from playwright.sync_api import expect

from benchmarks.waiting import until

_START_SECONDS = 90
_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "docmanager-extension/plugin": {"autosave": False},
    "completer-extension/manager": {"providerTimeout": _START_SECONDS * 1000},
}
# anywidget gives up on a widget that takes two seconds to start, as one may on a busy machine.
_PATIENT_WIDGETS = "{ const after = AbortSignal.timeout; AbortSignal.timeout = (ms) => after(50 * ms) }"
_RUN_CELL = """async ([code, waits]) => {
    const { model, content } = jupyterapp.shell.currentWidget;
    model.sharedModel.addCell({ cell_type: "code", source: code, metadata: { trusted: true } });
    content.activeCellIndex = model.cells.length - 1;
    const running = jupyterapp.commands.execute("notebook:run-cell");
    if (waits) await running;
    return [content.activeCellIndex, content.activeCell.model.toJSON().outputs];
}"""


@contextlib.contextmanager
def lab(folder):
    """Yield the address, with its token, of a JupyterLab that keeps all its files in the folder."""
    for name, values in _SETTINGS.items():
        path = folder / f"config/lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    homes = {f"JUPYTER_{name.upper()}_DIR": str(folder / name) for name in ("config", "data", "runtime")}
    token = secrets.token_hex()
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--expose-app-in-browser"),
        *("--ip=127.0.0.1", "--port=0", f"--IdentityProvider.token={token}", f"--ServerApp.root_dir={folder}"),
        *("--LabApp.extension_manager=readonly", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"),
        "--LanguageServerManager.autodetect=False",
    ]
    log = folder / "lab.log"
    with log.open("w") as output:
        environment = {**os.environ, **homes, "IPYTHONDIR": str(folder / "ipython")}
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
    try:
        until(lambda: process.poll() is not None or _port(folder), f"JupyterLab listens; see {log}", _START_SECONDS)
        assert process.poll() is None, log.read_text()
        yield f"http://127.0.0.1:{_port(folder)}/lab?token={token}"
    finally:
        process.terminate()
        try:
            process.wait(20)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _port(folder):
    for path in folder.glob("runtime/jpserver-*.json"):
        with contextlib.suppress(ValueError):  # still being written
            return json.loads(path.read_text())["port"]
    return None


class Notebook:
    """A new notebook with a running kernel."""

    def __init__(self, page, address):
        self.page = page
        page.add_init_script(_PATIENT_WIDGETS)
        page.goto(address)
        page.wait_for_function("() => Boolean(window.jupyterapp)", timeout=_START_SECONDS * 1000)
        page.evaluate("""async () => {
            await jupyterapp.restored;
            const panel = await jupyterapp.commands.execute("notebook:create-new", { kernelName: "python3" });
            await panel.sessionContext.ready;
            await panel.sessionContext.session.kernel.info;
            jupyterapp.shell.collapseLeft();
            jupyterapp.shell.activateById(panel.id);
        }""")
        page.wait_for_function("jupyterapp.shell.currentWidget?.sessionContext?.isReady")

    def run(self, code, wait=True):
        """Run the code in a new cell, and return the cell. `outputs` then has what a saved notebook would."""
        index, self.outputs = self.page.evaluate(_RUN_CELL, [code, wait])
        assert not [output for output in self.outputs if output["output_type"] == "error"], self.outputs
        return self.page.locator(".jp-Notebook .jp-Cell").nth(index)

    def show(self, code):
        """Run code whose result is a table, and return its grid once that has a size."""
        view = self.run(code).locator(".dh-view")
        expect(view.locator(".dh-status")).to_contain_text("row")
        view.scroll_into_view_if_needed()
        return view

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }", [name, arguments]
        )

    def delete_cells(self):
        """Leave one cell. JupyterLab draws the cells of a long notebook only when the browser is idle."""
        self.page.evaluate("""() => {
            const { sharedModel } = jupyterapp.shell.currentWidget.model;
            sharedModel.deleteCellRange(1, sharedModel.cells.length);
        }""")

    def wait_until(self, condition):
        """Wait until an expression is true in the kernel."""

        def holds():
            self.run(f"bool({condition})")
            return self.outputs[0]["data"]["text/plain"] == "True"

        until(holds, condition, _START_SECONDS, pause=0.1)

    def reopen(self):
        """Save the notebook, close its tab and open it again."""
        self.page.evaluate("""async () => {
            const panel = jupyterapp.shell.currentWidget;
            const { path } = panel.context;
            await panel.context.save();
            panel.dispose();
            const opened = await jupyterapp.commands.execute("docmanager:open", { path });
            await opened.context.ready;
            await opened.sessionContext.ready;
        }""")
