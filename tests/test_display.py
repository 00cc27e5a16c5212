"""What a notebook needs, without a browser: the grid's tables, the static HTML, layout hints and completion."""

import json
import queue
import subprocess
import sys
import time
import weakref
from unittest.mock import Mock

import pytest

from deephaven_go import DHError, _core, agg, empty_table
from deephaven_go._notebook import widget
from deephaven_go._notebook.completion import columns_for
from deephaven_go.html import to_html
from deephaven_go.table import NodeType, SearchDisplayMode


@pytest.fixture
def sales():
    return empty_table(6).update(["Region = i % 2 == 0 ? `East` : null", "Shop = i % 4", "Amount = 10 * i"])


def ask(shown, **query):
    """Return the schema and the first frame that a grid would get."""
    messages = queue.Queue()
    session = shown._open_grid(lambda text: messages.put(json.loads(text)))
    names = [name for name in shown._shown().column_names if "__" not in name]
    _core.view_receive(session, json.dumps({"type": "view", "count": 99, "columns": names, "query": query}))
    return messages.get(timeout=60), messages.get(timeout=60)


def test_no_display_shows_the_columns_of_formats(sales):
    formatted = sales.format_columns("Amount = Decimal(`0.0`)").format_row_where("Shop == 1", "RED")
    for show in (repr, to_html, lambda t: t.to_string(), lambda t: t._repr_html_(), lambda t: ask(t)[0]):
        assert show(formatted) == show(sales)
    assert "0.0" in formatted.to_string(cols="Amount__TABLE_NUMBER_FORMAT")


def test_a_rollup_opens_a_null_key_and_colours_its_levels(sales):
    rollup = sales.rollup(agg.sum_("Amount"), ["Region", "Shop"], include_constituents=True)
    totals = rollup.node_operation_recorder(NodeType.AGGREGATED).format_column("Amount = Decimal(`0.0`)")
    rows = rollup.node_operation_recorder(NodeType.CONSTITUENT).format_row_where("Amount > 10", "RED")
    rollup = rollup.with_node_operations([totals, rows])
    schema, frame = ask(rollup, openDepth=1)
    assert [column["name"] for column in schema["columns"]] == ["Region", "Shop", "Amount"]
    assert frame["columns"]["Amount"]["formatted"] == ["150.0", "60.0", "90.0"]
    frame = ask(rollup, openDepth=9, toggled=[frame["keys"][1]])[1]
    assert frame["columns"]["Amount"]["values"] == ["150", "60", "90", "60", "10", "50", "30", "30"]
    assert frame["depths"] == [1, 2, 2, 3, 4, 4, 3, 4]
    assert [i for i, (background, _) in enumerate(frame["colours"]) if background] == [5, 7]
    assert "150" in rollup._repr_html_()


def test_a_tree_shows_promoted_orphans_and_rows_without_an_id():
    parts = empty_table(5).update(["Id = i > 2 ? null : i", "Parent = i == 0 ? null : i == 1 ? 99 : 1"])
    frame = ask(parts.tree("Id", "Parent", promote_orphans=True), openDepth=9)[1]
    assert (frame["depths"], frame["children"]) == ([1, 1, 2, 2, 2], [0, 3, 0, 0, 0])


def test_layout_hints_are_spelled_as_in_deephaven(sales):
    groups = [{"name": "G", "children": ["Region", "Shop"], "color": "RED"}, {"name": "H", "children": ["G"]}]
    hinted = sales.layout_hints(["Shop", "Amount"], "Amount", "Region", None, groups, SearchDisplayMode.HIDE)
    assert ask(hinted.format_columns("Shop = RED").where("Shop > 0"))[0]["hints"] == (
        "front=Shop;back=Amount;freeze=Region;searchable=Hide;"
        "columnGroups=name:G::children:Region,Shop::color:#ff0000|name:H::children:G;"
    )


@pytest.mark.parametrize(
    "hints",
    [
        {"hide": "Missing"},
        {"search_display_mode": "Show"},
        {"column_groups": [{"name": "G"}]},
        {"column_groups": [{"name": "a;b", "children": ["Shop"]}]},
        {"column_groups": [{"name": "G", "children": ["Missing"]}]},
        {"column_groups": [{"name": "G", "children": ["Shop"], "color": "nice"}]},
        {"column_groups": [{"name": "G", "children": ["Shop"]}, {"name": "H", "children": ["Shop"]}]},
    ],
)
def test_wrong_hints_are_refused(sales, hints):
    with pytest.raises(DHError):
        sales.layout_hints(**hints)


@pytest.mark.parametrize(
    ("code", "columns"),
    [
        ('t.where("Amount > 1 && s', ["Shop"]),
        ("u = (t  # it's\n  .sort(['Shop', '", ["Region", "Shop", "Amount"]),
        ('t.update("Share = 1").view("Sh', ["Shop", "Share"]),
        ('t.where("Region = `S', []),
        ('t.size\nopen("S', []),
        ("t.S", []),
        ('"' + "\\" * 5000, []),
    ],
)
def test_columns_complete_inside_strings(sales, code, columns):
    assert columns_for(code, {"t": sales})[1] == columns


def test_outside_a_kernel_nothing_of_jupyter_is_loaded():
    code = """if True:
        import sys, deephaven_go
        assert deephaven_go.empty_table(1)._repr_mimebundle_() is None
        assert not {"anywidget", "IPython"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_silent_view_ends_and_starts_again_while_its_table_lives(monkeypatch):
    table = empty_table(3)
    alive, sent = weakref.ref(table), []
    output = widget.LiveView(Mock(control_message=None), table._open_grid, "grid.js", {}, {}, {}, "")
    monkeypatch.setattr(output, "send", lambda content: sent.append(content["kind"]))
    output._receive({"view": "a", "kind": "open"})
    output._expire(time.monotonic())
    output._receive({"view": "a", "kind": "beat"})
    del table
    assert (sent, alive() is not None) == (["restarted"], True)
    output._receive({"view": "a", "kind": "close"})
    output._receive({"view": "b", "kind": "open"})
    assert (sent, alive()) == (["restarted", "gone"], None)


def test_outputs_that_are_never_drawn_do_not_pile_up(monkeypatch):
    monkeypatch.setattr(widget, "MOST_KEPT", 40)
    tables, outputs = weakref.WeakSet(), []
    for _ in range(50):
        tables.add(table := empty_table(1))
        outputs.append(widget.LiveView(Mock(control_message=None), table._open_grid, "grid.js", {}, {}, {}, ""))
    assert len(tables) == widget.MOST_HOLDING
    assert [output.comm is None for output in outputs] == [True] * 10 + [False] * 40
