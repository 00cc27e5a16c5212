"""The manual's examples run and give what it shows. Those that need a server run in interop/test_manual_services.py."""

import re
import subprocess
import sys

import pytest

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
