"""The parity comparison notices each kind of difference."""

import math

import pytest

from comparison import difference


def table(values, name="X", type="double"):
    return {"table": [{"name": name, "type": type, "values": values}]}


ERROR = {"raised": "DHError", "message": ""}
REFUSAL = ERROR | {"should_raise": True}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (table([None]), table([math.nan])),
        (table([0.0]), table([-0.0])),
        (table([1.0]), table([1 + 1e-12])),
        (table([1.0, 2.0]), table([2.0, 1.0])),
        (table([1.0]), table([1.0, 1.0])),
        (table([[1.0]]), table([[1.0, 1.0]])),
        (table([], name="Y"), table([])),
        (table([], type="float"), table([])),
        ({"value": 1}, {"value": True}),
        (ERROR, table([])),
        (ERROR, ERROR),
        (table([]), REFUSAL),
        (REFUSAL | {"raised": "AttributeError"}, REFUSAL),
        (REFUSAL, table([]) | {"should_raise": True}),
    ],
)
def test_differences_are_reported(ours, theirs):
    assert difference(ours, theirs)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (table([math.nan, None, math.inf, 0.1 + 0.2]), table([math.nan, None, math.inf, 0.3])),
        (REFUSAL, REFUSAL),
    ],
)
def test_agreement_is_accepted(ours, theirs):
    assert difference(ours, theirs) is None
