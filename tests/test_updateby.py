"""update_by from Python: what Deephaven lacks or does differently, and so no parity case covers."""

import datetime
import math
import random
import statistics
from collections import deque
from collections.abc import Callable
from typing import Any

import pytest

from deephaven_go import DHError, arrow, dtypes, empty_table, input_table, new_table, updateby
from deephaven_go.column import double_col, int_col, long_col, string_col
from deephaven_go.table import Table

KEEP = math.exp(-1 / 20)


def values(table: Table, name: str = "R") -> list[Any]:
    return list(arrow.to_arrow(table, [name])[name].to_pylist())


def ticks(groups: int, rows: int = 5000) -> Table:
    draw = random.Random(groups)
    keys = [int(groups * draw.random() ** 3) for _ in range(rows)]
    xs = [None if draw.random() < 0.05 else draw.uniform(1, 100) for _ in range(rows)]
    return new_table([int_col("Key", keys), double_col("X", xs)])


def ema_step(average: float | None, x: float) -> float:
    return x if average is None else average * KEEP + x * (1 - KEEP)


def test_statistics_that_deephaven_lacks() -> None:
    t = new_table([int_col("X", [None, 4, 1, None, 7, 2])])
    ops = [updateby.cum_count("N = X"), updateby.cum_avg("A = X"), updateby.cum_std("S = X")]
    result = t.update_by([*ops, updateby.rolling_median_tick("M = X", 3)])
    assert values(result, "N") == [0, 1, 2, 2, 3, 4]
    assert values(result, "A") == [None, 4, 2.5, 2.5, 4, 3.5]
    assert values(result, "S")[-1] == pytest.approx(statistics.stdev([4, 1, 7, 2]))
    assert values(result, "M") == [None, 4, 2.5, 2.5, 4, 4.5]


@pytest.mark.parametrize("window", ["PT2s", 2_000_000_000, datetime.timedelta(seconds=2)])
def test_durations_in_any_form(window: object) -> None:
    t = empty_table(4).update(["T = ii * SECOND", "X = i + 1"])
    assert values(t.update_by(updateby.rolling_sum_time("T", "R = X", window))) == [1, 3, 6, 9]


def test_filters_and_formulas_see_variables() -> None:
    limit = 1  # noqa: F841

    def spread(window: Any) -> int:
        return int(max(window) - min(window))

    t = empty_table(4).update("X = i * i")
    assert values(t.update_by(updateby.cum_count_where("R", "X > limit"))) == [0, 0, 1, 2]
    assert values(t.update_by(updateby.rolling_formula_tick("R = spread(X) + limit", rev_ticks=2))) == [1, 2, 4, 6]


@pytest.mark.parametrize("groups", [1, 5, 1000])
@pytest.mark.parametrize("compiled", [True, False])
def test_a_custom_step_agrees_with_the_built_in(groups: int, compiled: bool) -> None:
    calls = []

    def counted(average: float | None, x: float) -> float:
        calls.append(x)
        return ema_step(average, x)

    ops = [updateby.custom(ema_step if compiled else counted, "R = X"), updateby.ema_tick(20, "E = X")]
    result = ticks(groups).update_by(ops, by="Key")
    assert values(result) == pytest.approx(values(result, "E"))
    assert len(calls) == (0 if compiled else result.where("!isNull(X)").size)


@pytest.mark.parametrize(
    "step",
    [
        lambda state, x: state + 0.25 * (x - state),
        lambda state, x: (state - x * x) * 0.5 - 1,
        lambda state, x: x - state,
        lambda state, x: x / 8 + state / 2,
        lambda state, x: x if x > state else state * 0.9,
        lambda state, x: x * 2,
        lambda state, x: state,
    ],
)
@pytest.mark.parametrize("groups", [1, 300])
def test_compiled_steps_give_what_python_gives(step: Callable[[float, float], float], groups: int) -> None:
    t = ticks(groups)
    states, expected = dict.fromkeys(range(groups), 1.5), []
    for key, x in zip(values(t, "Key"), values(t, "X"), strict=True):
        if x is not None:
            states[key] = step(states[key], x)
        expected.append(states[key])
    assert values(t.update_by(updateby.custom(step, "R = X", 1.5), by="Key")) == expected


def test_the_type_of_a_custom_step() -> None:
    def total(state: int, x: int, weight: int) -> int:
        return state + x * weight

    t = new_table([long_col("X", [1, None, 3]), int_col("W", [2, 2, 5]), string_col("S", ["a", None, "c"])])
    result = t.update_by(
        [
            updateby.custom(total, "A = X", 10, extra_cols="W"),
            updateby.custom(lambda state, x: state / 2 + x, "B = X", 0),
            updateby.custom(lambda state, s: state + (s or "?"), "C = S", "", skip_nulls=False),
            updateby.custom(lambda state, x: max(state or 0, x), "D = X", dtype=dtypes.int32),
        ]
    )
    assert [c.data_type for c in result.columns[3:]] == [dtypes.long, dtypes.double, dtypes.string, dtypes.int32]
    assert [values(result, name) for name in "ABCD"] == [[12, 12, 27], [1, 1, 3.5], ["a", "a?", "a?c"], [1, 1, 3]]


def test_a_mutable_state_survives_a_change_in_the_middle() -> None:
    def remember(window: deque[float], x: float) -> deque[float]:
        window.append(x)
        return window

    source = input_table({"Id": dtypes.int32, "Key": dtypes.int32, "X": dtypes.double}, key_cols="Id")
    ops = [updateby.custom(remember, "R = X", deque(maxlen=3), result=sum), updateby.rolling_sum_tick("E = X", 3)]
    result = source.update_by(ops, by="Key")
    source.add(empty_table(20).update(["Id = i", "Key = i % 2", "X = 1.0 * i"]))
    source.add(empty_table(1).update(["Id = 6", "Key = 0", "X = 100.0"]))
    source.delete(empty_table(1).update("Id = 11"))
    assert result.size == 19
    assert values(result) == values(result, "E") == values(source.snapshot().update_by(ops, by="Key"))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "cum_sum", "operations from the updateby module"),
        (lambda: updateby.ema_time("", "PT1s", "X"), "ts_col"),
        (lambda: updateby.rolling_sum_time("X", "X", None), "expected a duration"),
        (lambda: updateby.rolling_sum_tick("X", 1.5), "rev"),  # type: ignore[arg-type]
        (lambda: updateby.rolling_formula_tick("R = 1", cols="X"), "formula_param"),
        (lambda: updateby.custom(lambda state, x: 1 // (x - x), "X"), "ZeroDivisionError"),
        (lambda: updateby.custom(KEEP, "X"), "must be functions"),  # type: ignore[arg-type]
    ],
)
def test_bad_input(make: Callable[[], Any], message: str) -> None:
    with pytest.raises(DHError, match=message):
        empty_table(3).update("X = ii").update_by(make())


def test_a_step_that_cannot_start_from_none() -> None:
    def total(state: float, x: float) -> float:
        return state + x

    with pytest.raises(DHError, match="initial"):
        updateby.custom(total, "X")
