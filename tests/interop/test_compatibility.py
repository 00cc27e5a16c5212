"""docs/compatibility.md says what is true of the installed Deephaven and of this checkout."""

import compatibility


def test_the_page_is_current():
    assert compatibility.PAGE.read_text() == compatibility.render(), "run python tests/interop/compatibility.py"
