"""Every function of the library gives Deephaven's results on ordinary, extreme and null arguments."""

import json

import pytest

import oracle
from comparison import DOUBLE_TOLERANCE, FLOAT_TOLERANCE, same
from deephaven_go import DHError
from signatures import calls, differences, ours, samples

SECTIONS = calls.by_section()


@pytest.fixture(scope="module", autouse=True)
def _answers(request):
    selected = [item for item in request.session.items if item.module.__name__ == __name__]
    oracle.fetch_answers(
        sections=[SECTIONS[item.callspec.params["title"]] for item in selected if "title" in item.fixturenames]
    )


def _results(title):
    return json.loads(oracle.results_path(SECTIONS[title]).read_text())


def _has_value(cell):
    return not isinstance(cell, dict)


def _problem(call, table, theirs):
    try:
        kind = ours.type_of(table, call.formula)
    except DHError as error:
        return f"we refuse it: {error}"
    if kind != theirs["type"] and not differences.excuses_type(call, kind, theirs["type"]):
        return f"our type is {kind}, Deephaven's {theirs['type']}"
    values = {row: value for row, value in enumerate(theirs["values"]) if _has_value(value)}
    if differences.varies(call) or not values:
        return None
    tolerance = FLOAT_TOLERANCE if theirs["type"] in ("float", "[F") else DOUBLE_TOLERANCE
    wrong = {}
    for our, (row, their) in zip(ours.evaluate(table, call.formula, list(values)), values.items(), strict=True):
        if not same(our, ours.in_form_of(our, their), tolerance):
            arguments = ", ".join(samples.argument(pool, position, row) for position, pool in enumerate(call.pools))
            if not differences.excuses_row(call, arguments, our, their):
                wrong[arguments] = f"ours {our!r:.150}, Deephaven {their!r:.150}"
    return "; ".join(f"({arguments}): {outcome}" for arguments, outcome in list(wrong.items())[:3])


@pytest.mark.timeout(120, func_only=True)
@pytest.mark.parametrize("title", SECTIONS)
def test_results_agree(title):
    results, table = _results(title), ours.arguments_for(SECTIONS[title])
    accepted = [call for call in SECTIONS[title] if call.formula in results]
    problems = [
        f"{call.formula}: {found}" for call in accepted if (found := _problem(call, table, results[call.formula]))
    ]
    if problems:
        pytest.fail("\n".join(problems), pytrace=False)


@pytest.mark.parametrize("title", SECTIONS)
def test_every_signature_is_compared(title):
    """A signature needs a call for which Deephaven gives a value, unless it is known to have none."""
    results = _results(title)
    compared = {
        call.signature
        for call in SECTIONS[title]
        if call.formula in results
        and (differences.varies(call) or any(map(_has_value, results[call.formula]["values"])))
    }
    lacking = {call.signature for call in SECTIONS[title]} - compared
    if lacking := sorted(signature for signature in lacking if not differences.is_ours_alone(signature)):
        pytest.fail(f"nothing is compared for {lacking}", pytrace=False)
