"""Each case of cases/ gives the same results here and on Deephaven."""

import functools
import importlib
import inspect
import sys

import pytest

import oracle
import recorder
from comparison import difference
from compatibility import their_names

OPERATIONS = ["table", "table_factory", "agg", "updateby", "filters", "stream", "experimental.outer_joins"]
_called = set()


@functools.cache
def _our_checks(case):
    """Run a case here, and note the functions that it calls."""
    sys.setprofile(lambda frame, _event, _argument: _called.add(frame.f_code))
    try:
        return recorder.record("deephaven_go", oracle.TABLES, case.script)
    finally:
        sys.setprofile(None)


@pytest.fixture(scope="session", autouse=True)
def _answers(request):
    selected = [item for item in request.session.items if item.module.__name__ == __name__]
    oracle.fetch_answers([item.callspec.params["case"] for item in selected if "case" in item.fixturenames])


@pytest.mark.timeout(60, func_only=True)
@pytest.mark.parametrize("case", list(oracle.read_cases()), ids=lambda case: f"{case.path.stem}: {case.name}")
def test_parity(case):
    theirs = oracle.answer(case)
    assert theirs, "the case checks nothing"
    ours = _our_checks(case)
    problems = [
        f"{case.path.name}:{our['line'] or case.first_line}: {our['label']}\n    {problem}"
        for our, their in zip(ours, theirs, strict=False)
        if (problem := difference(our, their))
    ]
    if problems:
        pytest.fail("\n".join(problems), pytrace=False)
    assert len(ours) == len(theirs), ours[-1]


def _functions():
    """Our function for each name of Deephaven in the modules of operations, unless we lack it."""
    for module, names in their_names().items():
        for name in names if module in OPERATIONS else []:
            found = importlib.import_module(f"deephaven_go.{module}")
            for part in name.split("."):
                found = inspect.getattr_static(found, part, None)
            if inspect.isfunction(found):
                yield f"{module}.{name}", inspect.unwrap(found).__code__


@pytest.mark.timeout(600, func_only=True)
def test_each_operation_is_in_a_case():
    for case in oracle.read_cases():
        _our_checks(case)
    if lacking := [name for name, code in _functions() if code not in _called]:
        pytest.fail(f"no case calls {lacking}", pytrace=False)
