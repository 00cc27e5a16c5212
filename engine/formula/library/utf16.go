package library

import (
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"deephavengo/engine/dtype"
)

// Positions in strings count UTF-16 units, as in Java. For ASCII those are bytes.

func utf16Of(text string) []uint16 { return utf16.Encode([]rune(text)) }

func textLength(text string) int32 {
	if dtype.IsASCII(text) {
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
	if 0 <= from && from <= to && int(to) <= len(text) && dtype.IsASCII(text[:to]) {
		return text[from:to], nil
	}
	if length := textLength(text); from < 0 || from > to || to > length {
		return "", fmt.Errorf("positions %d to %d are outside a string of length %d", from, to, length)
	}
	return text[byteOffset(text, from):byteOffset(text, to)], nil
}

func charAt(text string, position int32) (uint16, error) {
	switch length := textLength(text); {
	case position < 0 || position >= length:
		return 0, fmt.Errorf("position %d is outside a string of length %d", position, length)
	case dtype.IsASCII(text):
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

func lastIndexFrom(text, part string, from int32) int32 {
	if from < 0 {
		return -1
	}
	return positionOf(text, strings.LastIndex(text[:min(len(text), byteOffset(text, from)+len(part))], part))
}

func startsAt(text, part string, from int32) bool {
	return from >= 0 && from <= textLength(text) && strings.HasPrefix(text[byteOffset(text, from):], part)
}

func compareTo(a, b string) int32 {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] && a[same] < utf8.RuneSelf {
		same++
	}
	if a, b = a[same:], b[same:]; a == "" || b == "" {
		return textLength(a) - textLength(b)
	} else if a[0]|b[0] < utf8.RuneSelf {
		return int32(a[0]) - int32(b[0])
	}
	x, y := utf16Of(a), utf16Of(b)
	for i := range min(len(x), len(y)) {
		if x[i] != y[i] {
			return int32(x[i]) - int32(y[i])
		}
	}
	return int32(len(x) - len(y))
}

func hashCode(text string) (hash int32) {
	for _, r := range text {
		if r > 0xFFFF {
			high, low := utf16.EncodeRune(r)
			hash, r = 31*hash+high, low
		}
		hash = 31*hash + r
	}
	return hash
}
