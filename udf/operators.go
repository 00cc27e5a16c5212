package udf

import (
	"math"
	"strings"

	"deephavengo/engine/kernel"
	"deephavengo/engine/kernel/vmath"
)

// operators has Python's operators by their symbols, functions by their names, and methods of str after a dot. A digit
// tells apart the forms with more arguments.
var operators = map[string]operator{
	"+": {add, 2}, "-": {arithmetic(kernel.Sub), 2}, "*": {arithmetic(kernel.Mul), 2}, "/": {divide, 2},
	"//": {floorDivide(kernel.FloorDiv), 2}, "%": {floorDivide(kernel.FloorMod), 2}, "**": {power, 2},
	"&": {bitwise(kernel.And), 2}, "|": {bitwise(kernel.Or), 2}, "^": {bitwise(kernel.Xor), 2},
	"<<": {shiftLeft, 2}, ">>": {shiftRight, 2},
	"neg": {negate, 1}, "pos": {positive, 1}, "invert": {invert, 1}, "abs": {magnitude, 1},

	"==": {compare(kernel.Eq), -1}, "!=": {compare(kernel.Ne), -1},
	"<": {compare(kernel.Lt), 2}, "<=": {compare(kernel.Le), 2}, ">": {compare(kernel.Gt), 2}, ">=": {compare(kernel.Ge), 2},

	"to int": {toInteger, 1}, "to float": {toFloat, 1}, "to str": {toText, -1},
	"round": {rounding(vmath.Rint), 1}, "round2": {roundToDigits, 1},
	"math.floor": {rounding(vmath.Floor), 1}, "math.ceil": {rounding(vmath.Ceil), 1}, "math.trunc": {rounding(nil), 1},
	"math.sqrt": {onFloats(squareRoot), 1}, "math.fabs": {onFloats(magnitude), 1},
	"math.degrees": {scaling(180 / math.Pi), 1}, "math.radians": {scaling(math.Pi / 180), 1},
	"math.isnan": {onFloats(isNaN), 1}, "math.isinf": {sizeTest(kernel.Gt), 1}, "math.isfinite": {sizeTest(kernel.Le), 1},

	"len": {length, 1}, "in": {stringTest(func(part, s string) bool { return strings.Contains(s, part) }), 2},
	"[]": {character, 2}, "[:]": {slice, 1},
	".startswith2": {stringTest(strings.HasPrefix), 2}, ".endswith2": {stringTest(strings.HasSuffix), 2},
	".removeprefix2": {stringPair(strings.TrimPrefix), 2}, ".removesuffix2": {stringPair(strings.TrimSuffix), 2},
	".strip2": {stringPair(strings.Trim), 1}, ".lstrip2": {stringPair(strings.TrimLeft), 1}, ".rstrip2": {stringPair(strings.TrimRight), 1},
	".strip": {stripping(strings.TrimFunc), 1}, ".lstrip": {stripping(strings.TrimLeftFunc), 1}, ".rstrip": {stripping(strings.TrimRightFunc), 1},
	".upper": {recasing(func(string, int) bool { return true }), 1}, ".lower": {recasing(func(string, int) bool { return false }), 1},
	".capitalize": {recasing(func(_ string, at int) bool { return at == 0 }), 1},
	".title":      {recasing(func(s string, at int) bool { return at == 0 || !isLetter(rune(s[at-1])) }), 1},
	".find2":      {finding(strings.Index), 2}, ".rfind2": {finding(strings.LastIndex), 2}, ".count2": {count, 2}, ".replace3": {replace, 3},
	".isdigit": {classTest(isDigit, nil), 1}, ".isalpha": {classTest(isLetter, nil), 1}, ".isspace": {classTest(isSpace, nil), 1},
	".isalnum": {classTest(func(r rune) bool { return isLetter(r) || isDigit(r) }, nil), 1},
	".isupper": {classTest(isUpper, isLower), 1}, ".islower": {classTest(isLower, isUpper), 1},
}

type compileFunc = func(c *compiler, x []operand) (operand, bool)

func allAre(x []operand, test func(kind) bool) bool {
	for _, each := range x {
		if !test(each.kind) {
			return false
		}
	}
	return true
}

func numbers(x ...operand) bool { return allAre(x, kind.isNumber) }
func integers(x ...operand) bool {
	return allAre(x, func(k kind) bool { return k == boolean || k == integer })
}
func texts(x ...operand) bool { return allAre(x, func(k kind) bool { return k == text }) }
