"""The manual's examples run and give what it shows. Those that need a server run in interop/test_manual_services.py."""

import re
import subprocess
import sys

import pytest

from deephaven_go import calendar
from deephaven_go.__main__ import _parser
from tests import manual


@pytest.mark.parametrize("page", manual.pages("python"), ids=lambda page: page.name)
def test_python_examples(page, tmp_path):
    manual.run_python(page, tmp_path)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return manual.build_go(tmp_path_factory.mktemp("go"))


@pytest.mark.parametrize("page", manual.pages("go"), ids=lambda page: page.name)
def test_go_examples(program, page, tmp_path):
    manual.run_go(program, page, tmp_path)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("```python\nx = 1\n```\n\n```python\nx + 1  # 3\n```\n", "line 6 gives 2"),
        ("```python\nprint(1)\n```\n\n```text\n2\n```\n", "line 2 prints"),
        ("- A list\n\n  ```python\n  unknown\n  ```\n", "NameError"),
    ],
)
def test_a_wrong_example_fails(text, error, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(text)
    with pytest.raises(AssertionError, match=error):
        manual.run_python(page, tmp_path)


def test_commands_are_accepted(monkeypatch):
    monkeypatch.setenv("DH_ROUTING", "a/folder")
    commands = {tuple(words) for page in manual.PAGES for words in manual.commands(page)}
    assert ("make", "test") in commands
    for words in commands:
        manual.check_command(words)


@pytest.mark.parametrize("line", ["deephaven-go serve --consol3", "make check", "pip install .[plots]", "curl x"])
def test_a_wrong_command_fails(line):
    with pytest.raises((AssertionError, SystemExit)):
        manual.check_command(line.split())


def test_a_go_module_can_use_the_engine(tmp_path):
    assert "deephavengo/engine/table" in manual.run_go_commands(manual.ROOT / "docs/go.md", tmp_path).split()


@pytest.mark.parametrize("page", manual.pages("yaml"), ids=lambda page: page.name)
def test_configurations_are_valid(page, tmp_path):
    for example in manual.examples(page.read_text(), "yaml"):
        (file := tmp_path / "routing.yaml").write_text(example.code)
        args = _parser().parse_args(["dhconfig", "routing", "validate", "--file", str(file)])
        args.run(args)


@pytest.mark.parametrize("page", manual.pages("xml"), ids=lambda page: page.name)
def test_calendars_are_valid(page, tmp_path):
    for example in manual.examples(page.read_text(), "xml"):
        (file := tmp_path / "calendar.xml").write_text(example.code)
        calendar.add_calendar(str(file))
        calendar.remove_calendar(re.findall("<name>(.*)</name>", example.code)[0])


def test_the_reference_is_current():
    """In a process of its own, where no other test has added to a class."""
    command = [sys.executable, "-c", "from tests import reference; print(reference.render(), end='')"]
    current = subprocess.check_output(command, cwd=manual.ROOT, text=True)
    assert (manual.ROOT / "docs/reference.md").read_text() == current, "run `make reference`"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in manual.PAGES:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken


def test_the_readme_lists_every_page():
    readme, *others = manual.PAGES
    assert [page.name for page in others if f"(docs/{page.name})" not in readme.read_text()] == []
