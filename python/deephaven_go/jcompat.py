"""The helpers of Deephaven's jcompat that need no Java."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deephaven_go import _absent, dtypes
from deephaven_go.dherror import DHError


def to_sequence(v: Any = None, wrapped: bool = False) -> Sequence[Any]:
    """Return none, one or several values as a tuple."""
    if v is None:
        return ()
    return tuple(v) if isinstance(v, Sequence) and not isinstance(v, str) else (v,)


def dh_null_to_nan(np_array: NDArray[Any], type_promotion: bool = False) -> NDArray[Any]:
    """Return the array with NaN in place of the null constant. Integers become doubles, which needs permission.

    >>> from deephaven_go.constants import NULL_INT
    >>> dh_null_to_nan(np.array([1, NULL_INT], "int32"), type_promotion=True)
    array([ 1., nan])
    """
    dtype = dtypes.from_np_dtype(np_array.dtype)
    if not dtype.is_primitive:
        return np_array
    if np_array.dtype.kind != "f" and not type_promotion:
        raise DHError(message=f"an array of {np_array.dtype} cannot hold NaN; pass type_promotion=True")
    return np.where(np_array == dtypes.null_remap(dtype)(None), np.nan, np_array)


_absent.explain_in(__name__)
