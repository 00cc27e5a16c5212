"""Says how our record of a check differs from Deephaven's."""

import math

# Relative. Sums and averages may be taken in another order; a float gets about two units in its last place.
DOUBLE_TOLERANCE = 1e-13
FLOAT_TOLERANCE = 3e-7


def difference(ours, theirs):
    """Return a description of the first difference, or None."""
    if theirs.get("should_raise"):
        if "raised" not in theirs:
            return "the case is wrong: Deephaven does not raise"
        if ours.get("raised") != theirs["raised"]:
            return f"Deephaven raises {theirs['raised']}, we give {_summary(ours)}"
        return None
    if "raised" in theirs:
        return f"the case is wrong: Deephaven gives {_summary(theirs)}"
    if "table" in ours and "table" in theirs:
        return _table_difference(ours["table"], theirs["table"])
    if "value" in ours and "value" in theirs and same(ours["value"], theirs["value"], DOUBLE_TOLERANCE):
        return None
    return f"we give {_summary(ours)}\n    Deephaven gives {_summary(theirs)}"


def _summary(outcome):
    if "raised" in outcome:
        return f"{outcome['raised']}: {outcome['message']}"
    if "value" in outcome:
        return repr(outcome["value"])[:400]
    return ", ".join(f"{column['name']}: {column['type']}" for column in outcome["table"])


def _table_difference(ours, theirs):
    our_columns, their_columns = _summary({"table": ours}), _summary({"table": theirs})
    if our_columns != their_columns:
        return f"our columns are {our_columns}; Deephaven's are {their_columns}"
    for our, their in zip(ours, theirs, strict=True):
        a, b = our["values"], their["values"]
        if len(a) != len(b):
            return f"we give {len(a)} rows, Deephaven {len(b)}; {our['name']} begins {a[:12]} and {b[:12]}"
        tolerance = FLOAT_TOLERANCE if their["type"] in ("float", "[F") else DOUBLE_TOLERANCE
        rows = [row for row in range(len(a)) if not same(a[row], b[row], tolerance)]
        if rows:
            shown = "; ".join(f"row {row}: ours {a[row]!r}, Deephaven {b[row]!r}" for row in rows[:3])
            return f"{our['name']} differs in {len(rows)} rows: {shown}"
    return None


def same(a, b, tolerance):
    if type(a) is not type(b):
        return False
    if isinstance(a, list):
        return len(a) == len(b) and all(same(x, y, tolerance) for x, y in zip(a, b, strict=True))
    if isinstance(a, float):
        if math.isnan(a) or math.isnan(b):
            return math.isnan(a) and math.isnan(b)
        return math.isclose(a, b, rel_tol=tolerance) and math.copysign(1, a) == math.copysign(1, b)
    return a == b
