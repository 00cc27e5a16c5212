package syntax

import "strings"

var primitives = map[string]bool{
	"boolean": true, "byte": true, "char": true, "short": true, "int": true, "long": true, "float": true, "double": true,
}

// castClass reads (Class) if it is a cast. As in Java, (X) - 1 is a subtraction unless X is a primitive type.
func (p *parser) castClass() string {
	ahead := *p
	ahead.advance()
	if ahead.token.kind != wordToken {
		return ""
	}
	class := ahead.class() + ahead.dimensions()
	if !ahead.accept(")") {
		return ""
	}
	next := ahead.token
	operand := next.kind != endToken && next.kind != symbolToken && next.text != "instanceof" ||
		next.text == "(" || next.text == "!" || next.text == "~"
	if !operand && !primitives[class] {
		return ""
	}
	*p = ahead
	return class
}

// class reads a dotted class name, and drops type arguments as Java does at run time.
func (p *parser) class() string {
	var name strings.Builder
	name.WriteString(p.word().text)
	for p.accept(".") {
		name.WriteString("." + p.word().text)
	}
	if p.token.text == "<" {
		rest := p.text[p.token.end:]
		inside := len(rest) - len(strings.TrimLeftFunc(rest, func(r rune) bool {
			return startsName(r) || strings.ContainsRune(" .,?[]", r)
		}))
		if strings.HasPrefix(rest[inside:], ">") {
			p.token.end += inside + 1
			p.advance()
		}
	}
	return name.String()
}

// dimensions reads any number of [].
func (p *parser) dimensions() string {
	count := 0
	for ; p.token.text == "["; count++ {
		if next, _ := scan(p.text, p.token.end); next.text != "]" {
			break
		}
		p.checkDepth(count, p.advance().start)
		p.advance()
	}
	return strings.Repeat("[]", count)
}
