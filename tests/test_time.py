"""The time and calendar modules, where they go beyond Deephaven."""

import datetime
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from deephaven_go import DHError, calendar, empty_table, time


def test_instants_keep_every_nanosecond():
    for value in [pd.Timestamp("2024-03-01T09:30:00.123456789"), np.datetime64("2024-03-01T09:30:00.123456789")]:
        assert str(time.to_j_instant(value)) == "2024-03-01T09:30:00.123456789Z"
    assert time.to_j_instant(datetime.datetime(2024, 3, 1, 0, 0, 1, 500, datetime.UTC)).getNano() == 500_000


@pytest.mark.parametrize("value", [2**63, np.datetime64("9999"), "2300-01-01T00:00Z", "2024-02-30T00:00Z", "noon"])
def test_an_instant_that_does_not_exist_is_refused(value):
    with pytest.raises(DHError):
        time.to_j_instant(value)


def test_values_compare_and_hash():
    early, same, late = (time.to_j_instant(f"2024-03-01T{t}") for t in ["09:30 ET", "14:30Z", "15:00Z"])
    assert early == same < late
    assert len({early, same, late}) == 2
    assert not hasattr(early, "getDayOfWeek")


def test_plain_values_import_neither_numpy_nor_pandas():
    script = "from deephaven_go import time; import sys; time.to_j_duration('PT1s'); time.to_j_instant(5)\n"
    subprocess.run([sys.executable, "-c", script + "assert not {'numpy', 'pandas'} & set(sys.modules)"], check=True)


def test_a_calendar_from_a_file_can_be_the_default(tmp_path):
    path = tmp_path / "short.calendar"
    path.write_text(
        "<calendar><name>Short</name><timeZone>UTC</timeZone><default><weekend>Friday</weekend>"
        "<businessTime><open>09:00</open><close>10:00</close></businessTime></default></calendar>"
    )
    calendar.add_calendar(path)
    try:
        calendar.set_calendar("Short")
        week = empty_table(7).update("Day = plusDays('2024-01-01', i)")
        assert week.where("isBusinessDay(Day)").size == 6
        with pytest.raises(DHError, match="already a calendar"):
            calendar.add_calendar(path)
    finally:
        calendar.set_calendar("UTC")
        calendar.remove_calendar("Short")
    assert "SHORT" not in calendar.calendar_names()
