package library

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

// Positions in strings count UTF-16 units, as in Java. For ASCII those are bytes.

func isASCII(text string) bool {
	var union byte
	for i := range len(text) {
		union |= text[i]
	}
	return union < utf8.RuneSelf
}

func utf16Of(text string) []uint16 { return utf16.Encode([]rune(text)) }

func textLength(text string) int32 {
	if isASCII(text) {
		return int32(len(text))
	}
	length := 0
	for _, r := range text {
		length += utf16.RuneLen(r)
	}
	return int32(length)
}

// byteOffset returns where a position is, or the nearer end if it is outside the text.
func byteOffset(text string, position int32) int {
	for at, r := range text {
		if position <= 0 {
			return at
		}
		position -= int32(utf16.RuneLen(r))
	}
	return len(text)
}

func positionOf(text string, offset int) int32 {
	if offset < 0 {
		return -1
	}
	return textLength(text[:offset])
}

func substring(text string, from, to int32) (string, error) {
	switch length := textLength(text); {
	case from < 0 || from > to || to > length:
		return "", fmt.Errorf("positions %d to %d are outside a string of length %d", from, to, length)
	case int(length) == len(text):
		return text[from:to], nil
	}
	return text[byteOffset(text, from):byteOffset(text, to)], nil
}

func charAt(text string, position int32) (uint16, error) {
	switch length := textLength(text); {
	case position < 0 || position >= length:
		return 0, fmt.Errorf("position %d is outside a string of length %d", position, length)
	case isASCII(text):
		return uint16(text[position]), nil
	}
	return utf16Of(text)[position], nil
}

func indexFrom(text, part string, from int32) int32 {
	start := byteOffset(text, from)
	if found := strings.Index(text[start:], part); found >= 0 {
		return positionOf(text, start+found)
	}
	return -1
}

func compareTo(a, b string) int32 {
	x, y := utf16Of(a), utf16Of(b)
	for i := range min(len(x), len(y)) {
		if x[i] != y[i] {
			return int32(x[i]) - int32(y[i])
		}
	}
	return int32(len(x) - len(y))
}

func hashCode(text string) (hash int32) {
	for _, unit := range utf16Of(text) {
		hash = 31*hash + int32(unit)
	}
	return hash
}

// growing refuses a chunk whose results, by the size that each would have, would be too large.
func growing(sig signature, size func(args []vec.Vector, row int) int) signature {
	compute := sig.Kernel
	sig.Kernel = strict(func(c expr.Call) vec.Vector {
		total := 0
		for row := range c.N {
			if total += size(c.Args, row); total > largestChunk {
				return c.Fail(errTooLarge)
			}
		}
		return compute(c)
	})
	return sig.with(expr.CanFail)
}

func textAt(v vec.Vector, row int) string { return vec.Values[string](v)[min(row, v.Len()-1)] }

func repeatedSize(args []vec.Vector, row int) int {
	return len(textAt(args[0], row)) * max(0, int(read[int32](args[1]).at(row)))
}

func replacedSize(args []vec.Vector, row int) int {
	text, old, with := textAt(args[0], row), textAt(args[1], row), textAt(args[2], row)
	if len(with) <= len(old) {
		return len(text)
	}
	return len(text) + strings.Count(text, old)*(len(with)-len(old))
}

func repeat(text string, count int32) (string, error) {
	if count < 0 {
		return "", fmt.Errorf("a string cannot be repeated %d times", count)
	}
	return strings.Repeat(text, int(count)), nil
}

func parseInteger[T int8 | int16 | int32 | int64](text string) (T, error) {
	x, err := strconv.ParseInt(text, 10, 64)
	if err != nil || int64(T(x)) != x {
		return 0, notA(text, typeOf[T]())
	}
	return T(x), nil
}

func parseFloat[T float32 | float64](text string) (T, error) {
	x, err := strconv.ParseFloat(strings.TrimRight(strings.TrimSpace(text), "dDfF"), 8*typeOf[T]().Kind.Width())
	if err != nil && x == 0 { // Too large a number is infinite, as in Java.
		return 0, notA(text, typeOf[T]())
	}
	return T(x), nil
}

func notA(text string, t *dtype.Type) error {
	return fmt.Errorf("%.100q cannot be read as %s", text, TypeName(t))
}

// withChar lets a method take chars where it takes strings.
func withChar(name string, params []*dtype.Type, result *dtype.Type) signature {
	return macro(name, "", params, result, func(b *expr.Builder, args []*expr.Node) *expr.Node {
		for i, arg := range args {
			if arg.Type == dtype.Char {
				args[i] = call(b, ".toString", arg)
			}
		}
		return call(b, name, args...)
	})
}

func stringFunctions() []signature {
	text := dtype.String
	return slices.Concat([]signature{
		macro("+", "Joins the texts of both sides. Null is spelled null.", types(text, anything), text, concatenate),
		macro("+", "", types(anything, text), text, concatenate),
		macro("String.valueOf,Objects.toString", "The text of a value. Null is spelled null.", types(anything), text, concatenate),
		chunked(".toString,Integer.toString,Long.toString,Float.toString,Double.toString,Boolean.toString,Character.toString,Arrays.toString",
			"The text of a value.", types(anything), text, 2*stringCost, strict(concatenation.Kernel)),
		checkedMacro(".equals,Objects.equals", "The same as ==.", types(anything, anything), dtype.Bool, func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
			return Apply(b, "==", args...)
		}),
		fn1(".length", "The number of UTF-16 units, which all positions count.", textLength),
		fn1(".isEmpty", "Whether there is no text, or only white space.", func(s string) bool { return s == "" }),
		fn1(".isBlank", "", func(s string) bool { return strings.TrimSpace(s) == "" }),
		contains(),
		fn2(".startsWith", "", strings.HasPrefix), fn2(".endsWith", "", strings.HasSuffix),
		fn2(".equalsIgnoreCase", "Equality that ignores case.", strings.EqualFold),
		fn2(".compareTo", "Negative, zero or positive as the string is below, equal to or above the other.", compareTo),
		fn2(".compareToIgnoreCase", "", func(a, b string) int32 { return compareTo(foldCase(a), foldCase(b)) }),
		fn2(".indexOf", "The position of a part, or -1.", func(s, part string) int32 { return positionOf(s, strings.Index(s, part)) }),
		fn3(".indexOf", "", indexFrom),
		withChar(".indexOf", types(text, dtype.Char), dtype.Int), withChar(".indexOf", types(text, dtype.Char, dtype.Int), dtype.Int),
		fn2(".lastIndexOf", "", func(s, part string) int32 { return positionOf(s, strings.LastIndex(s, part)) }),
		withChar(".lastIndexOf", types(text, dtype.Char), dtype.Int),
		try2(".charAt", "The char at a position.", charAt),
		try3(".substring", "The text from a position up to another, or to the end.", substring),
		try2(".substring", "", func(s string, from int32) (string, error) { return substring(s, from, textLength(s)) }),
		fn1(".toUpperCase", "Changes case.", func(s string) string { return strings.ToUpper(strings.ReplaceAll(s, "ß", "SS")) }),
		fn1(".toLowerCase", "", strings.ToLower),
		fn1(".trim", "Removes white space from the ends.", func(s string) string {
			return strings.TrimFunc(s, func(r rune) bool { return r <= ' ' })
		}),
		fn1(".strip", "", strings.TrimSpace),
		fn1(".stripLeading", "", func(s string) string { return strings.TrimLeftFunc(s, unicode.IsSpace) }),
		fn1(".stripTrailing", "", func(s string) string { return strings.TrimRightFunc(s, unicode.IsSpace) }),
		chunked(".concat", "Joins two strings.", types(text, text), text, 2*stringCost, strict(concatenation.Kernel)),
		growing(fn3(".replace", "Replaces each occurrence of a part.", strings.ReplaceAll), replacedSize),
		withChar(".replace", types(text, dtype.Char, dtype.Char), text),
		growing(try2(".repeat", "Repeats the string.", repeat), repeatedSize),
		fn1(".hashCode", "Java's hash of the string.", hashCode),
		try1("parseByte,Byte.parseByte", "Reads a number or a boolean.", parseInteger[int8]),
		try1("parseShort,Short.parseShort", "", parseInteger[int16]),
		try1("parseInt,Integer.parseInt,Integer.valueOf", "", parseInteger[int32]),
		try1("parseLong,Long.parseLong,Long.valueOf", "", parseInteger[int64]),
		try1("parseFloat,Float.parseFloat,Float.valueOf", "", parseFloat[float32]),
		try1("parseDouble,Double.parseDouble,Double.valueOf", "", parseFloat[float64]),
		fn1("parseBoolean,Boolean.parseBoolean", "", func(s string) bool { return strings.EqualFold(s, "true") }),
	}, regexFunctions())
}
