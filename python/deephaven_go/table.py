"""The Table class."""

from deephaven_go._methods.properties import Properties


class Table(
    Properties,
):
    """Named, typed columns over ordered rows, static or live. An operation returns a new table."""
