"""Each case of cases/ gives the same results here and on Deephaven."""

import pytest

import oracle
import recorder
from comparison import difference


@pytest.fixture(scope="session", autouse=True)
def _answers(request):
    selected = [item for item in request.session.items if item.module.__name__ == __name__]
    oracle.fetch_answers([item.callspec.params["case"] for item in selected])


@pytest.mark.timeout(60, func_only=True)
@pytest.mark.parametrize("case", list(oracle.read_cases()), ids=lambda case: f"{case.path.stem}: {case.name}")
def test_parity(case):
    theirs = oracle.answer(case)
    assert theirs, "the case checks nothing"
    ours = recorder.record("deephaven_go", oracle.TABLES, case.script)
    problems = [
        f"{case.path.name}:{our['line'] or case.first_line}: {our['label']}\n    {problem}"
        for our, their in zip(ours, theirs, strict=False)
        if (problem := difference(our, their))
    ]
    if problems:
        pytest.fail("\n".join(problems), pytrace=False)
    assert len(ours) == len(theirs), ours[-1]
