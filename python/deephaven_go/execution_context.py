"""Contexts that carry variables to formulas. No script needs them: a formula sees its caller's variables anywhere."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import ContextDecorator
from typing import Self

from deephaven_go import _scope
from deephaven_go._base import names
from deephaven_go.dherror import DHError
from deephaven_go.update_graph import UpdateGraph, get_update_graph


class ExecutionContext(ContextDecorator):
    """Within its block, formulas also see the variables that it froze, where the caller has no local of that name."""

    def __init__(self, variables: Mapping[str, object] | None = None) -> None:
        self._variables = variables or {}

    @property
    def update_graph(self) -> UpdateGraph:
        """The graph in which live tables tick."""
        return get_update_graph()

    def __enter__(self) -> Self:
        _scope.frozen.layers.append(self._variables)
        return self

    def __exit__(self, *exception: object) -> None:
        _scope.frozen.layers.pop()


def make_user_exec_ctx(freeze_vars: str | Sequence[str] | None = None) -> ExecutionContext:
    """Return a context with the values that these variables have now."""
    scope = _scope.Scope()
    try:
        return ExecutionContext({name: scope[name] for name in names(freeze_vars)})
    except KeyError as error:
        raise DHError(message=f"there is no variable {error}") from None


def get_exec_ctx() -> ExecutionContext:
    """Return this thread's context."""
    return ExecutionContext({name: value for layer in _scope.frozen.layers for name, value in layer.items()})
