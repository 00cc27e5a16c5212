"""Operations in which the past has the weight alpha: exp(-1 / decay_ticks), or exp(-elapsed / decay_time)."""

from __future__ import annotations

from deephaven_go._base import names
from deephaven_go.dherror import DHError
from deephaven_go.updateby._operation import Cols, OperationControl, Span, UpdateByOperation, nanos, time_column


def _by_ticks(
    kind: str, decay: float, cols: Cols, control: OperationControl | None, time: str = ""
) -> UpdateByOperation:
    control = control or OperationControl()
    if not isinstance(control, OperationControl):
        raise DHError(message=f"op_control must be an OperationControl, not {type(control).__name__}")
    options = {"on_null": control.on_null, "on_nan": control.on_nan, "precision": control.big_value_context}
    return UpdateByOperation(kind, None, cols=names(cols), decay=decay, time=time, **options)


def _by_time(kind: str, ts_col: str, decay: Span, cols: Cols, control: OperationControl | None) -> UpdateByOperation:
    return _by_ticks(kind, nanos(decay), cols, control, time_column(ts_col))


def ema_tick(decay_ticks: float, cols: Cols, op_control: OperationControl | None = None) -> UpdateByOperation:
    """The exponential moving average by rows: alpha * past + (1 - alpha) * value."""
    return _by_ticks("ema", decay_ticks, cols, op_control)


def ema_time(
    ts_col: str, decay_time: Span, cols: Cols, op_control: OperationControl | None = None
) -> UpdateByOperation:
    """The exponential moving average by time: alpha * past + (1 - alpha) * value."""
    return _by_time("ema", ts_col, decay_time, cols, op_control)


def ems_tick(decay_ticks: float, cols: Cols, op_control: OperationControl | None = None) -> UpdateByOperation:
    """The exponential moving sum by rows: alpha * past + value."""
    return _by_ticks("ems", decay_ticks, cols, op_control)


def ems_time(
    ts_col: str, decay_time: Span, cols: Cols, op_control: OperationControl | None = None
) -> UpdateByOperation:
    """The exponential moving sum by time: alpha * past + value."""
    return _by_time("ems", ts_col, decay_time, cols, op_control)


def emmin_tick(decay_ticks: float, cols: Cols, op_control: OperationControl | None = None) -> UpdateByOperation:
    """The exponential moving minimum by rows: min(alpha * past, value)."""
    return _by_ticks("emmin", decay_ticks, cols, op_control)


def emmin_time(
    ts_col: str, decay_time: Span, cols: Cols, op_control: OperationControl | None = None
) -> UpdateByOperation:
    """The exponential moving minimum by time: min(alpha * past, value)."""
    return _by_time("emmin", ts_col, decay_time, cols, op_control)


def emmax_tick(decay_ticks: float, cols: Cols, op_control: OperationControl | None = None) -> UpdateByOperation:
    """The exponential moving maximum by rows: max(alpha * past, value)."""
    return _by_ticks("emmax", decay_ticks, cols, op_control)


def emmax_time(
    ts_col: str, decay_time: Span, cols: Cols, op_control: OperationControl | None = None
) -> UpdateByOperation:
    """The exponential moving maximum by time: max(alpha * past, value)."""
    return _by_time("emmax", ts_col, decay_time, cols, op_control)


def emstd_tick(decay_ticks: float, cols: Cols, op_control: OperationControl | None = None) -> UpdateByOperation:
    """The exponential moving standard deviation by rows: NaN until there are two values."""
    return _by_ticks("emstd", decay_ticks, cols, op_control)


def emstd_time(
    ts_col: str, decay_time: Span, cols: Cols, op_control: OperationControl | None = None
) -> UpdateByOperation:
    """The exponential moving standard deviation by time: NaN until there are two values."""
    return _by_time("emstd", ts_col, decay_time, cols, op_control)
