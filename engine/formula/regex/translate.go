package regex

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

func unsupported(construct, written string) error {
	return fmt.Errorf("regular expressions do not support %s, written %s", construct, written)
}

var refusedGroups = [...][2]string{
	{"(?=", "lookahead"}, {"(?!", "negative lookahead"}, {"(?<=", "lookbehind"}, {"(?<!", "negative lookbehind"}, {"(?>", "an atomic group"},
}

var refusedEscapes = map[byte]string{
	'k': "a backreference", 'G': "the end of the previous match", 'Z': "the end before a last line break", 'X': "a grapheme cluster",
	'N': "a character's name",
}

// namedSets are the insides of character classes, where Java and Go differ.
var namedSets = map[string]string{
	"s": `\t-\r `, "h": ` \t\xA0\x{1680}\x{180E}\x{2000}-\x{200A}\x{202F}\x{205F}\x{3000}`, "v": `\n-\r\x85\x{2028}\x{2029}`,
	"Lower": "a-z", "Upper": "A-Z", "ASCII": "[:ascii:]", "Alpha": "[:alpha:]", "Digit": "0-9", "Alnum": "[:alnum:]", "Punct": "[:punct:]",
	"Graph": "[:graph:]", "Print": "[:print:]", "Blank": "[:blank:]", "Cntrl": "[:cntrl:]", "XDigit": "[:xdigit:]", "Space": `\t-\r `,
	"IsAlphabetic": `\pL\p{Nl}`, "IsLetter": `\pL`, "IsDigit": `\p{Nd}`, "IsUppercase": `\p{Lu}`, "IsLowercase": `\p{Ll}`,
	"IsPunctuation": `\pP`, "javaLowerCase": `\p{Ll}`, "javaUpperCase": `\p{Lu}`, "javaLetter": `\pL`, "javaDigit": `\p{Nd}`,
}

// translator rewrites Java's syntax in Go's.
type translator struct {
	rest     string
	out      strings.Builder
	depth    int    // of character classes
	dotAll   []bool // by open group
	repeated bool   // the last thing read was a quantifier
}

func translate(pattern string) (string, error) {
	t := translator{rest: pattern, dotAll: []bool{false}}
	for t.rest != "" {
		var err error
		afterRepeat := t.repeated
		switch t.repeated = false; {
		case t.rest[0] == '\\' && len(t.rest) > 1:
			err = t.escape()
		case t.depth > 0:
			err = t.inClass()
		default:
			err = t.outsideClass(afterRepeat)
		}
		if err != nil {
			return "", err
		}
	}
	return t.out.String(), nil
}

// put writes a text in place of the next n bytes.
func (t *translator) put(n int, text string) {
	t.rest = t.rest[n:]
	t.out.WriteString(text)
}

func (t *translator) keep(n int) { t.put(n, t.rest[:n]) }

func (t *translator) outsideClass(afterRepeat bool) error {
	switch c := t.rest[0]; c {
	case '(':
		return t.group()
	case ')':
		t.dotAll = t.dotAll[:max(1, len(t.dotAll)-1)]
	case '.':
		if !t.dotAll[len(t.dotAll)-1] {
			t.put(1, `[^\n\r\x85\x{2028}\x{2029}]`)
			return nil
		}
	case '[':
		t.depth = 1
		for _, opening := range []string{"[^]", "[]", "[^"} {
			if strings.HasPrefix(t.rest, opening) {
				t.keep(len(opening))
				return nil
			}
		}
	case '*', '+', '?', '}':
		if afterRepeat && c == '+' {
			return unsupported("a possessive quantifier", "*+, ++, ?+ or }+")
		}
		t.repeated = true
	}
	t.keep(1)
	return nil
}

func (t *translator) group() error {
	for _, refused := range refusedGroups {
		if strings.HasPrefix(t.rest, refused[0]) {
			return unsupported(refused[1], refused[0])
		}
	}
	dotAll := t.dotAll[len(t.dotAll)-1]
	flags, isFlags := strings.CutPrefix(t.rest, "(?")
	end := strings.IndexAny(flags, ":)<")
	if !isFlags || end < 0 || flags[end] == '<' {
		t.dotAll = append(t.dotAll, dotAll)
		t.keep(1)
		return nil
	}
	if at := strings.IndexAny(flags[:end], "xdU"); at >= 0 {
		return unsupported("this flag", "(?"+flags[at:at+1]+")")
	}
	on, off, _ := strings.Cut(flags[:end], "-")
	if dotAll = (dotAll || strings.Contains(on, "s")) && !strings.Contains(off, "s"); flags[end] == ':' {
		t.dotAll = append(t.dotAll, dotAll)
	}
	t.dotAll[len(t.dotAll)-1] = dotAll
	t.put(len("(?")+end+1, "(?"+strings.ReplaceAll(flags[:end+1], "u", "")) // Go always folds the case of all letters.
	return nil
}

// inClass flattens nested classes, which Java unites.
func (t *translator) inClass() error {
	switch {
	case strings.HasPrefix(t.rest, "&&"):
		return unsupported("the intersection of classes", "&&")
	case strings.HasPrefix(t.rest, "[^"):
		return unsupported("a negated class inside a class", "[[^")
	case t.rest[0] == '[':
		t.depth++
		t.put(1, "")
	case t.rest[0] == ']' && t.depth > 1:
		t.depth--
		t.put(1, "")
	case t.rest[0] == ']':
		t.depth--
		t.keep(1)
	default:
		t.keep(1)
	}
	return nil
}

func (t *translator) set(n int, inside string, negated bool) error {
	switch {
	case t.depth == 0 && negated:
		inside = "[^" + inside + "]"
	case t.depth == 0:
		inside = "[" + inside + "]"
	case negated && inside == namedSets["s"]:
		inside = "[:^space:]"
	case negated:
		return unsupported("this negated set inside a class", t.rest[:n])
	}
	t.put(n, inside)
	return nil
}

func (t *translator) character(n int, r rune) { t.put(n, fmt.Sprintf(`\x{%X}`, r)) }

func unit(text string) (rune, bool) {
	if len(text) < len(`\u0000`) || text[:2] != `\u` {
		return 0, false
	}
	value, err := strconv.ParseUint(text[2:6], 16, 16)
	return rune(value), err == nil
}

func (t *translator) escape() error {
	c := t.rest[1]
	if first, ok := unit(t.rest); ok {
		if second, _ := unit(t.rest[6:]); utf16.DecodeRune(first, second) != unicode.ReplacementChar {
			t.character(12, utf16.DecodeRune(first, second))
		} else {
			t.character(6, first)
		}
		return nil
	}
	braced, _, closed := strings.Cut(t.rest[2:], "}")
	switch closed = closed && strings.HasPrefix(braced, "{"); {
	case refusedEscapes[c] != "":
		return unsupported(refusedEscapes[c], t.rest[:2])
	case '1' <= c && c <= '9':
		return unsupported("a backreference", t.rest[:2])
	case namedSets[string(c|0x20)] != "":
		return t.set(2, namedSets[string(c|0x20)], c < 'a')
	case c|0x20 == 'p' && closed && namedSets[braced[1:]] != "":
		return t.set(len(braced)+3, namedSets[braced[1:]], c == 'P')
	case (c|0x20 == 'p' || c == 'x') && closed:
		t.put(len(braced)+3, t.rest[:2]+"{"+strings.TrimPrefix(braced[1:], "Is")+"}")
	case c == 'Q':
		quoted, after, _ := strings.Cut(t.rest[2:], `\E`)
		for _, r := range quoted {
			t.character(0, r)
		}
		t.rest = after
	case c == 'R':
		t.put(2, `(?:\r\n|[`+namedSets["v"]+`])`)
	case c == 'e':
		t.character(2, 0x1B)
	case c == 'c' && len(t.rest) > 2:
		t.character(3, rune(t.rest[2]^64))
	case c == '0':
		digits := t.rest[2:min(5, len(t.rest))]
		digits = digits[:len(digits)-len(strings.TrimLeft(digits, "01234567"))]
		value, _ := strconv.ParseInt(digits, 8, 16)
		t.character(2+len(digits), rune(value))
	case c >= utf8.RuneSelf || c == ' ':
		t.put(1, "")
	default:
		t.keep(2)
	}
	return nil
}
