"""The values that stand for null, and the limits of each numeric type."""

NULL_BOOLEAN = None

NULL_CHAR = 2**16 - 1
MIN_CHAR = 0
MAX_CHAR = NULL_CHAR - 1

NULL_BYTE = -(2**7)
MIN_BYTE = NULL_BYTE + 1
MAX_BYTE = -MIN_BYTE

NULL_SHORT = -(2**15)
MIN_SHORT = NULL_SHORT + 1
MAX_SHORT = -MIN_SHORT

NULL_INT = -(2**31)
MIN_INT = NULL_INT + 1
MAX_INT = -MIN_INT

NULL_LONG = -(2**63)
MIN_LONG = NULL_LONG + 1
MAX_LONG = -MIN_LONG

NAN_FLOAT = NAN_DOUBLE = float("nan")
POS_INFINITY_FLOAT = POS_INFINITY_DOUBLE = MAX_FLOAT = MAX_DOUBLE = float("inf")
NEG_INFINITY_FLOAT = NEG_INFINITY_DOUBLE = MIN_FLOAT = MIN_DOUBLE = float("-inf")

MAX_FINITE_FLOAT = float.fromhex("0x1.fffffep127")
NULL_FLOAT = -MAX_FINITE_FLOAT
MIN_FINITE_FLOAT = float.fromhex("-0x1.fffffcp127")
MIN_POS_FLOAT = float.fromhex("0x1p-149")

MAX_FINITE_DOUBLE = float.fromhex("0x1.fffffffffffffp1023")
NULL_DOUBLE = -MAX_FINITE_DOUBLE
MIN_FINITE_DOUBLE = float.fromhex("-0x1.ffffffffffffep1023")
MIN_POS_DOUBLE = float.fromhex("0x1p-1074")
