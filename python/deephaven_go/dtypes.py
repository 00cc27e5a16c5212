"""The types that a column can have."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from deephaven_go import _absent, constants
from deephaven_go.dherror import DHError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import DTypeLike, NDArray

_BY_NAME: dict[str, DType] = {}


class DType:
    """A column type. ``j_name`` is the name that Deephaven gives it.

    >>> int32
    int
    """

    def __init__(self, j_name: str, *, is_primitive: bool = False, np_type: str = "O", name: str = "") -> None:
        self.j_name = j_name
        self.is_primitive = is_primitive
        self._numpy_code = np_type
        self._name = name or j_name
        _BY_NAME[self._name] = self

    @property
    def np_type(self) -> Any:
        """The numpy type that holds the values."""
        import numpy as np

        dtype = np.dtype(self._numpy_code)
        return dtype if dtype.kind == "M" else dtype.type

    def __repr__(self) -> str:
        return self.j_name

    def __call__(self, *args: Any) -> Any:
        """Make a value of a string or big number type."""
        import decimal

        makers: dict[DType, Callable[..., object]] = {string: str, BigDecimal: decimal.Decimal, BigInteger: int}
        if self not in makers:
            raise DHError(message=f"the type {self} is not callable")
        return makers[self](*args)


def _array_of(element: DType, code: str = "") -> DType:
    return DType("[" + (code or f"L{element.j_name};"), name=element._name + "[]")


bool_ = DType("java.lang.Boolean", np_type="?")
byte = int8 = DType("byte", is_primitive=True, np_type="b")
short = int16 = DType("short", is_primitive=True, np_type="h")
char = DType("char", is_primitive=True, np_type="H")
int32 = DType("int", is_primitive=True, np_type="i")
long = int64 = DType("long", is_primitive=True, np_type="int64")
float32 = single = DType("float", is_primitive=True, np_type="f")
float64 = double = DType("double", is_primitive=True, np_type="d")
string = DType("java.lang.String", np_type="U")
Character = DType("java.lang.Character")
BigInteger = DType("java.math.BigInteger")
BigDecimal = DType("java.math.BigDecimal")
StringSet = DType("io.deephaven.stringset.StringSet")
Instant = DType("java.time.Instant", np_type="datetime64[ns]")
LocalDate = DType("java.time.LocalDate")
LocalTime = DType("java.time.LocalTime")
ZonedDateTime = DType("java.time.ZonedDateTime")
Duration = DType("java.time.Duration")
Period = DType("java.time.Period")
TimeZone = DType("java.time.ZoneId")
BusinessCalendar = DType("io.deephaven.time.calendar.BusinessCalendar")
PyObject = DType("org.jpy.PyObject")
JObject = DType("java.lang.Object")

bool_array = _array_of(bool_, "Z")
boolean_array = _array_of(bool_)
byte_array = int8_array = _array_of(byte, "B")
short_array = int16_array = _array_of(short, "S")
char_array = _array_of(char, "C")
int32_array = _array_of(int32, "I")
long_array = int64_array = _array_of(long, "J")
single_array = float32_array = _array_of(single, "F")
double_array = float64_array = _array_of(double, "D")
string_array = _array_of(string)
instant_array = _array_of(Instant)
zdt_array = _array_of(ZonedDateTime)

_NULLS = {
    byte: constants.NULL_BYTE,
    short: constants.NULL_SHORT,
    char: constants.NULL_CHAR,
    int32: constants.NULL_INT,
    long: constants.NULL_LONG,
    single: constants.NULL_FLOAT,
    double: constants.NULL_DOUBLE,
}


def from_name(name: str) -> DType:
    """Return the type that a meta table calls by that name."""
    if name in _BY_NAME:
        return _BY_NAME[name]
    return _array_of(from_name(name[:-2])) if name.endswith("[]") else DType(name)


def from_np_dtype(np_dtype: DTypeLike) -> DType:
    """Return the column type for a numpy type, or PyObject if there is none."""
    import numpy as np

    dtype = np.dtype(np_dtype)
    by_kind = {"U": string, "S": string, "M": Instant, "m": Duration, "b": bool_}
    return by_kind.get(dtype.kind) or next((t for t in _NULLS if dtype == t._numpy_code), PyObject)


def null_remap(dtype: DType) -> Callable[[Any], Any]:
    """Return a function that replaces None by a primitive type's null."""
    if dtype not in _NULLS:
        raise TypeError(f"only primitive types have a null value, and {dtype} is not one")
    return lambda value: _NULLS[dtype] if value is None else value


def array(
    dtype: DType, seq: Iterable[Any] | None, remap: Callable[[Any], Any] | None = None
) -> NDArray[np.generic] | None:
    """Return the values as a numpy array, which formulas and columns take as an array of that type."""
    from deephaven_go import _columns

    if seq is None:
        return None
    [values] = _columns.arrays(_columns.from_values(dtype, None, map(remap, seq) if remap else seq)).values()
    return values


_absent.explain_in(__name__)
