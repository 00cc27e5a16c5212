"""Ordering constraints for formulas and filters that have side effects."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Self

from deephaven_go.dherror import DHError


class Barrier:
    """A point that one formula or filter declares, and that later ones wait for."""


class ConcurrencyControl:
    """A formula or filter that can be constrained. Any constraint makes it run in row order, after those before it."""

    _serial = False
    _declared: tuple[Barrier, ...] = ()
    _respected: tuple[Barrier, ...] = ()

    def with_serial(self) -> Self:
        """Return a copy that runs on one thread, in row order."""
        constrained = copy.copy(self)
        object.__setattr__(constrained, "_serial", True)
        return constrained

    def with_declared_barriers(self, barriers: Barrier | Sequence[Barrier]) -> Self:
        """Return a copy that finishes before any that respect these barriers begin."""
        return self._with("_declared", barriers)

    def with_respected_barriers(self, barriers: Barrier | Sequence[Barrier]) -> Self:
        """Return a copy that begins after those that declare these barriers have finished."""
        return self._with("_respected", barriers)

    def _with(self, role: str, barriers: Barrier | Sequence[Barrier]) -> Self:
        constrained, listed = self.with_serial(), [barriers] if isinstance(barriers, Barrier) else barriers
        object.__setattr__(constrained, role, (*getattr(self, role), *listed))
        return constrained


def check_barriers(steps: Sequence[object]) -> None:
    """Raise unless each barrier is declared once, before it is respected."""
    declared: set[Barrier] = set()
    for step in steps:
        if isinstance(step, ConcurrencyControl):
            if not declared.issuperset(step._respected):
                raise DHError(message="a barrier must be declared before it is respected")
            if not declared.isdisjoint(step._declared):
                raise DHError(message="a barrier can be declared only once")
            declared.update(step._declared)
