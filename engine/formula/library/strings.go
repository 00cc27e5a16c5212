package library

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

// growing refuses a chunk whose results, by the size that each would have, would be too large.
func growing(sig signature, size func(args []vec.Vector, row int) int) signature {
	compute := sig.Kernel
	sig.Kernel = strict(func(c expr.Call) vec.Vector {
		total := 0
		for row := range c.N {
			if total += size(c.Args, row); total > roomOf(c) {
				return c.Fail(tooLarge())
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

func replaceParts(c expr.Call) vec.Vector {
	subjects, olds, news, room := read[string](c.Args[0]), read[string](c.Args[1]), read[string](c.Args[2]), roomOf(c)
	return texts(c, func(text []byte, row int) ([]byte, error) {
		rest, old, with := subjects.at(row), olds.at(row), news.at(row)
		switch {
		case len(old) == 1 && len(with) == 1:
			text = append(text, rest...)
			for i, b := range text {
				if b == old[0] {
					b = with[0]
				}
				text[i] = b
			}
			return text, nil
		case len(with) > len(old) && len(rest)+strings.Count(rest, old)*(len(with)-len(old)) > room:
			return nil, tooLarge()
		case old == "":
			return append(text, strings.ReplaceAll(rest, old, with)...), nil
		}
		for at := strings.Index(rest, old); at >= 0; at = strings.Index(rest, old) {
			text, rest = append(append(text, rest[:at]...), with...), rest[at+len(old):]
		}
		return append(text, rest...), nil
	})
}

func repeat(text string, count int32) (string, error) {
	if count < 0 {
		return "", fmt.Errorf("a string cannot be repeated %d times", count)
	}
	return strings.Repeat(text, int(count)), nil
}

func trim(text string) string {
	for text != "" && text[0] <= ' ' {
		text = text[1:]
	}
	for text != "" && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	return text
}

// isWhitespace is Java's, which leaves out the spaces that do not break.
func isWhitespace(r rune) bool {
	return 0x1C <= r && r <= ' ' || unicode.IsSpace(r) && r != 0x85 && r != 0xA0 && r != 0x2007 && r != 0x202F
}

func compareFolded(a, b string) int32 {
	for a != "" && b != "" {
		x, xSize := utf8.DecodeRuneInString(a)
		y, ySize := utf8.DecodeRuneInString(b)
		if x, y = unicode.ToLower(unicode.ToUpper(x)), unicode.ToLower(unicode.ToUpper(y)); x != y {
			return x - y
		}
		a, b = a[xSize:], b[ySize:]
	}
	return textLength(a) - textLength(b)
}

func joinTexts(c *cellCall) {
	if separator := scalar[string](c, 0); !dtype.IsNullString(separator) {
		c.text = appendJoined(c.text[:0], *c.array(1), separator)
		if c.room -= len(c.text); c.room < 0 {
			c.err = tooLarge()
			return
		}
		set(c, c.S.Text(c.text))
	}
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
	text, equalFold := dtype.String, fn2("equal folded", "", strings.EqualFold)
	return slices.Concat([]signature{
		macro("+", "Joins the texts of both sides. Null is spelled null.", types(text, anything), text, concatenate),
		macro("+", "", types(anything, text), text, concatenate),
		macro("String.valueOf,Objects.toString,Arrays.toString", "The text of a value. Null is spelled null.", types(anything), text, concatenate),
		chunked(".toString,Integer.toString,Long.toString,Boolean.toString,Character.toString",
			"The text of a value.", types(anything), text, 2*stringCost, strict(concatenation.Kernel)),
		alias("Float.toString", "", types(dtype.Float), text, ".toString"), alias("Double.toString", "", types(dtype.Double), text, ".toString"),
		checkedMacro("String.format,.formatted", "Java's format, with the conversions s d x o f e g b c, n and %.", types(text, anything), text, formatText).repeating(),
		checkedMacro("String.format", "", types(text), text, formatText),
		overCells("String.join", "The texts of the elements, with the first argument between them.", types(text, sequence), text, joinTexts).spreading().with(expr.CanFail),
		overCells("new String,String.valueOf", "Converts between a string and its chars, or its bytes in UTF-8.", types(dtype.ArrayOf(dtype.Char)), text, func(c *cellCall) {
			set(c, string(utf16.Decode(vec.Values[uint16](*c.array(0)))))
		}),
		overCells("new String", "", types(dtype.ArrayOf(dtype.Byte)), text, func(c *cellCall) { set(c, strings.ToValidUTF8(string(c.array(0).Bytes()), "\uFFFD")) }),
		retyping("new String,.intern", "", text, text),
		fn1(".toCharArray", "", func(s string) vec.Vector { return vec.Of(dtype.Char, utf16Of(s)) }).returning(dtype.ArrayOf(dtype.Char)),
		fn1(".getBytes", "", func(s string) vec.Vector { return vec.Of(dtype.Byte, []byte(s)) }).returning(dtype.ArrayOf(dtype.Byte)),
		fn1(".length", "The number of UTF-16 units, which all positions count.", textLength).onASCII(asciiLengths),
		fn1(".isEmpty", "Whether there is no text, or only white space.", func(s string) bool { return s == "" }),
		fn1(".isBlank", "", func(s string) bool { return strings.TrimLeftFunc(s, isWhitespace) == "" }),
		contains(),
		startsWith(), fn2(".endsWith", "", strings.HasSuffix),
		fn3(".startsWith", "", startsAt),
		macro(".equalsIgnoreCase", "Equality that ignores case. Null gives false.", twoStrings, dtype.Bool, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return orFalse(b, equalFold.on(b, args...))
		}),
		fn2(".compareTo", "Negative, zero or positive as the string is below, equal to or above the other.", compareTo),
		macro("compareTo", "", twoStrings, dtype.Int, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, "replaceIfNull", call(b, ".compareTo", args[0], args[1]), call(b, "compare", args[0], args[1]))
		}),
		fn2(".compareToIgnoreCase", "", compareFolded),
		fn2(".indexOf", "The position of a part, or -1.", func(s, part string) int32 { return positionOf(s, strings.Index(s, part)) }),
		fn3(".indexOf", "", indexFrom),
		withChar(".indexOf", types(text, dtype.Char), dtype.Int), withChar(".indexOf", types(text, dtype.Char, dtype.Int), dtype.Int),
		fn2(".lastIndexOf", "", func(s, part string) int32 { return positionOf(s, strings.LastIndex(s, part)) }),
		fn3(".lastIndexOf", "", lastIndexFrom),
		withChar(".lastIndexOf", types(text, dtype.Char), dtype.Int), withChar(".lastIndexOf", types(text, dtype.Char, dtype.Int), dtype.Int),
		try2(".charAt", "The char at a position.", charAt),
		try2(".codePointAt", "", func(s string, position int32) (int32, error) {
			if _, err := charAt(s, position); err != nil {
				return 0, err
			}
			r, _ := utf8.DecodeRuneInString(s[byteOffset(s, position):])
			return r, nil
		}),
		try3(".substring,.subSequence", "The text from a position up to another, or to the end.", substring).onASCII(asciiSubstrings),
		try2(".substring", "", func(s string, from int32) (string, error) { return substring(s, from, textLength(s)) }).onASCII(asciiSubstrings),
		recasing(".toUpperCase", "Changes case.", 'a', func(s string) string { return strings.ToUpper(strings.ReplaceAll(s, "ß", "SS")) }),
		recasing(".toLowerCase", "", 'A', strings.ToLower),
		fn1(".trim", "Removes white space from the ends.", trim),
		fn1(".strip", "", func(s string) string { return strings.TrimFunc(s, isWhitespace) }),
		fn1(".stripLeading", "", func(s string) string { return strings.TrimLeftFunc(s, isWhitespace) }),
		fn1(".stripTrailing", "", func(s string) string { return strings.TrimRightFunc(s, isWhitespace) }),
		chunked(".concat", "Joins two strings.", types(text, text), text, 2*stringCost, strict(concatenation.Kernel)),
		chunked(".replace", "Replaces each occurrence of a part.", types(text, text, text), text, 2*stringCost, strict(replaceParts)).takingCodes().with(expr.CanFail),
		withChar(".replace", types(text, dtype.Char, dtype.Char), text),
		growing(try2(".repeat", "Repeats the string.", repeat), repeatedSize),
		fn1(".hashCode", "Java's hash of the string.", hashCode),
	}, characterFunctions())
}

func characterFunctions() []signature {
	test := func(name, doc string, is func(rune) bool) signature {
		return fn1("Character."+name, doc, func(c uint16) bool { return is(rune(c)) })
	}
	return []signature{
		test("isDigit", "Classifies or changes a char.", unicode.IsDigit), test("isLetter", "", unicode.IsLetter),
		test("isAlphabetic", "", func(r rune) bool { return unicode.In(r, unicode.L, unicode.Nl, unicode.Other_Alphabetic) }),
		test("isLetterOrDigit", "", func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }),
		test("isUpperCase", "", unicode.IsUpper), test("isLowerCase", "", unicode.IsLower), test("isWhitespace", "", isWhitespace),
		fn1("Character.toUpperCase", "", func(c uint16) uint16 { return uint16(unicode.ToUpper(rune(c))) }),
		fn1("Character.toLowerCase", "", func(c uint16) uint16 { return uint16(unicode.ToLower(rune(c))) }),
		fn1("Character.getNumericValue", "", func(c uint16) int32 {
			return int32(strings.IndexRune("0123456789abcdefghijklmnopqrstuvwxyz", unicode.ToLower(rune(c))))
		}),
	}
}
