"""Runs or checks the examples of the README and of docs/.

- A page's `python` blocks run in order, as one script in an empty folder. So do its `go` blocks, as the body of one
  function that returns an error; their imports are added.
- A `text` block right after an example is what that example prints. `...` stands for anything.
- A Python expression with a literal as its comment, as in `table.size  # 3`, has that value.
- A page that names one of SERVICES runs in `make interop`, with a real server's address. Port 10000 becomes a free one.
- A command, in an `sh` block or quoted in the text, must be one that its program accepts. A `yaml` block is a valid
  routing configuration, and an `xml` block a calendar.
"""

import ast
import contextlib
import doctest
import io
import json
import re
import shlex
import socket
import subprocess
import sys
import textwrap
import tomllib
import types
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SERVICES = {
    "kafka": "localhost:9092",
    "postgres": "postgresql://user:password@host/market",
    "etcd": "localhost:2379",
    "pydeephaven": "from pydeephaven import",
}

_BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```\n(?:\s*```text\n(.*?)^ *```$)?", re.MULTILINE | re.DOTALL)
_QUOTED_COMMAND = re.compile(r"(?<!`)`((?:deephaven-go|dhconfig|python|make|pip) [^`]*)`")
_PORT = re.compile(r'(port=|:|", )10000\b')


class Example(NamedTuple):
    line: int
    code: str
    output: str | None


def examples(text, language):
    return [
        Example(text.count("\n", 0, block.start(3)) + 1, textwrap.dedent(block[3]), block[4])
        for block in _BLOCK.finditer(text)
        if block[2] == language
    ]


def services(page, language="python"):
    code = "".join(example.code for example in examples(page.read_text(), language))
    return [name for name, address in SERVICES.items() if address in code]


def pages(language, with_services=False):
    found = [page for page in PAGES if examples(page.read_text(), language)]
    return [page for page in found if bool(services(page, language)) == with_services]


def check_output(example, printed):
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    if example.output is not None and not doctest.OutputChecker().check_output(example.output, printed, flags):
        raise AssertionError(f"the example on line {example.line} prints:\n{printed}")


def run_python(page, folder, addresses=None):
    """Runs a page in a process of its own. `addresses` has the real address of each service."""
    text = page.read_text()
    for service, address in (addresses or {}).items():
        text = text.replace(SERVICES[service], address)
    with socket.create_server(("127.0.0.1", 0)) as free:
        text = _PORT.sub(rf"\g<1>{free.getsockname()[1]}", text)
    _run([sys.executable, __file__, page], folder, text)


def _run(command, folder, text=""):
    done = subprocess.run(command, cwd=folder, input=text, capture_output=True, text=True, timeout=110)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def _run_statements(example, name, variables):
    code = "\n" * (example.line - 1) + example.code
    lines = code.encode().splitlines()
    for statement in ast.parse(code, name).body:
        comment = lines[statement.end_lineno - 1][statement.end_col_offset :].decode().strip().removeprefix("#")
        try:
            shown = [ast.literal_eval(comment.strip())] if isinstance(statement, ast.Expr) else []
        except (SyntaxError, ValueError):
            shown = []
        if shown:
            value = eval(compile(ast.Expression(statement.value), name, "eval"), variables)
            assert value == shown[0], f"line {statement.lineno} gives {value!r}"
        else:
            exec(compile(ast.Module([statement], []), name, "exec"), variables)


def _run_page(name, text):
    script = sys.modules["__main__"] = types.ModuleType("__main__")
    for example in examples(text, "python"):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            _run_statements(example, name, vars(script))
        check_output(example, printed.getvalue())


def _go_file(page, packages):
    found = examples(page.read_text(), "go")
    body = "".join(f'//line {page}:{example.line}\n{example.code}os.Stdout.WriteString("\\f")\n' for example in found)
    code = re.sub(r'"(\\.|[^"\\\n])*"|//.*', "", body)
    declared = re.findall(r"\w+", " ".join(re.findall(r"([\w, ]+):=", code)))
    used = set(re.findall(r"(?<![\w.])([a-z]\w*)\.[A-Z]", code)) - set(declared)
    imports = "".join(f'import "{packages[name]}"\n' for name in used if name in packages)
    return f'package main\n{imports}func init() {{ pages["{page.name}"] = func() error {{\n{body}return nil }} }}\n'


_GO_MAIN = """package main
import "os"
var pages = map[string]func() error{}
func main() { if err := pages[os.Args[1]](); err != nil { panic(err) } }
"""


def build_go(folder):
    """Builds one program for all pages. It shares the extension's compiled packages, which are position-independent."""
    assert not pages("go", with_services=True), "only Python examples get a server"
    paths = _run(["go", "list", "-find", "std", "./..."], ROOT).split()
    # Of two packages with one name, ours wins, and then the shorter path.
    paths.sort(key=lambda path: (path.startswith("deephavengo/"), -len(path)))
    packages = {path.rpartition("/")[2]: path for path in paths if not re.search(r"\b(internal|vendor)\b", path)}
    files = {"main.go": _GO_MAIN} | {f"{page.stem}_page.go": _go_file(page, packages) for page in pages("go")}
    for name, source in files.items():
        (folder / name).write_text(source)
    overlay = folder / "overlay.json"
    overlay.write_text(json.dumps({"Replace": {str(ROOT / "docs" / name): str(folder / name) for name in files}}))
    flags = ["-trimpath", "-buildvcs=false", "-buildmode=pie", "-ldflags=-s", f"-overlay={overlay}"]
    _run(["env", "GOEXPERIMENT=simd", "go", "build", *flags, "-o", folder / "examples", "./docs"], ROOT)
    return folder / "examples"


def run_go(program, page, folder):
    outputs = _run([program, page.name], folder).split("\f")[:-1]
    for example, printed in zip(examples(page.read_text(), "go"), outputs, strict=True):
        check_output(example, printed)


def commands(page):
    """Returns the words of each command. `go` commands depend on each other, and are left to `run_go_commands`."""
    text = page.read_text()
    lines = [line for example in examples(text, "sh") for line in example.code.splitlines()]
    found = [shlex.split(line, comments=True) for line in lines + _QUOTED_COMMAND.findall(text)]
    return [words for words in found if "go" not in words[:2]]


def check_command(words):
    from deephaven_go.__main__ import _parser

    match words:
        case ["deephaven-go", *arguments] | ["python", "-m", "deephaven_go", *arguments]:
            _parser().parse_args(arguments)
        case ["dhconfig", *_]:
            _parser().parse_args(words)
        case ["python", "-m", module, *arguments]:  # a benchmark, whose peers need not be installed
            path = ROOT / module.replace(".", "/")
            source = (path / "__main__.py" if path.is_dir() else path.with_suffix(".py")).read_text()
            assert all(f'"{word}"' in source for word in arguments if word.startswith("-")), f"{module}: {arguments}"
        case ["python", script, *_]:  # each has a test of its own
            assert (ROOT / script).is_file(), f"there is no {script}"
        case ["make", *targets]:
            _run(["make", "--dry-run", *targets], ROOT)
        case ["pip", "install", project, *_]:
            extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
            assert project in (".", *(f".[{extra}]" for extra in extras)), f"{project} is not offered"
        case _:
            raise AssertionError(f"nothing checks the command {shlex.join(words)}")


def run_go_commands(page, folder):
    """Sets a module up as the page says. It lists the program's packages in place of compiling them once more."""
    (folder / "main.go").write_text('package main\nimport _ "deephavengo/engine/native"\nfunc main() {}\n')
    script = "".join(example.code for example in examples(page.read_text(), "sh"))
    return _run(["sh", "-ec", script.replace("/path/to/clone", str(ROOT)).replace("go run", "go list -deps")], folder)


if __name__ == "__main__":
    _run_page(sys.argv[1], sys.stdin.read())
