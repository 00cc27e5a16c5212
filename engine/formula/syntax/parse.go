package syntax

import "strings"

// Parse parses one expression.
func Parse(text string) (*Node, error) { return parse(text, false) }

// ParseFilter parses an expression or a match filter: Column [icase] [not] in value, value, ...
func ParseFilter(text string) (*Node, error) { return parse(text, true) }

func parse(text string, filter bool) (*Node, error) {
	if len(text) > MaxBytes {
		return nil, Errorf(0, "a formula may have %d bytes, and this one has %d", MaxBytes, len(text))
	}
	p := parser{text: text}
	p.advance()
	tree := p.expression()
	if filter && tree.Kind == Name && p.token.kind == wordToken {
		tree = p.match(tree)
	}
	if p.token.kind != endToken {
		p.unexpected("an operator")
	}
	if p.err != nil {
		return nil, p.err
	}
	return tree, nil
}

func (p *parser) match(column *Node) *Node {
	keyword := func(word string) bool { return strings.EqualFold(p.token.text, word) && p.accept(p.token.text) }
	at := p.token.start
	mode := MatchMode{IgnoreCase: keyword("icase"), Not: keyword("not")}
	if !keyword("in") {
		p.unexpected("an operator or in")
	}
	args := []*Node{column, p.expression()}
	for p.accept(",") {
		args = append(args, p.expression())
	}
	n := p.node(Match, "", column.Start, at, args...)
	n.Value = mode
	return n
}

func (p *parser) expression() *Node {
	p.enter()
	defer p.leave()
	condition := p.binary(1)
	at := p.token.start
	if !p.accept("?") {
		return condition
	}
	then := p.expression()
	p.expect(":")
	return p.node(Conditional, "", condition.Start, at, condition, then, p.expression())
}

var precedence = map[string]int{
	"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "=": 6, "!=": 6,
	"<": 7, "<=": 7, ">": 7, ">=": 7, "instanceof": 7, "<<": 8, ">>": 8, ">>>": 8,
	"+": 9, "-": 9, "*": 10, "/": 10, "%": 10,
}

func (p *parser) binary(lowest int) *Node {
	left := p.unary()
	for {
		level := precedence[p.token.text]
		if level < lowest {
			return left
		}
		if op := p.advance(); op.text == "instanceof" {
			left = p.node(InstanceOf, p.class()+p.dimensions(), left.Start, op.start, left)
		} else {
			left = p.node(Binary, op.text, left.Start, op.start, left, p.binary(level+1))
		}
	}
}

func (p *parser) unary() *Node {
	start := p.token.start
	switch op := p.token.text; op {
	case "-", "+", "!", "~":
		p.enter()
		defer p.leave()
		p.advance()
		if op == "-" && p.token.kind == numberToken {
			return p.number(start, true)
		}
		return p.node(Unary, op, start, start, p.unary())
	case "(":
		if class := p.castClass(); class != "" {
			p.enter()
			defer p.leave()
			return p.node(Cast, class, start, start+1, p.unary())
		}
	}
	return p.postfix(p.primary())
}

func (p *parser) number(start int, negative bool) *Node {
	value, err := number(p.advance(), negative)
	if err != nil {
		p.fail(err)
	}
	return p.literal(start, value)
}

func (p *parser) literal(start int, value any) *Node {
	n := p.node(Literal, "", start, start)
	n.Value = value
	return n
}

var wordLiterals = map[string]any{"true": true, "True": true, "false": false, "False": false, "null": nil, "None": nil}

func (p *parser) primary() *Node {
	t := p.token
	switch {
	case t.kind == numberToken:
		return p.number(t.start, false)
	case t.kind == literalToken:
		return p.literal(t.start, p.advance().value)
	case t.kind == timeToken:
		return p.node(Time, p.advance().value.(string), t.start, t.start)
	case p.accept("new"):
		return p.creation(t.start)
	case t.kind == wordToken:
		p.advance()
		if value, ok := wordLiterals[t.text]; ok {
			return p.literal(t.start, value)
		}
		return p.node(Name, t.text, t.start, t.start)
	case p.accept("("):
		inner := p.expression()
		p.expect(")")
		inner.Grouped, inner.Start, inner.End = true, t.start, p.lastEnd
		return inner
	}
	p.unexpected("a value")
	return p.literal(t.start, nil)
}

func (p *parser) postfix(n *Node) *Node {
	for {
		at := p.token.start
		switch {
		case p.accept("."):
			name := p.word()
			n = p.node(Field, name.text, n.Start, name.start, n)
		case p.accept("["):
			index := p.expression()
			p.expect("]")
			n = p.node(Index, "", n.Start, at, n, index)
		case p.accept("("):
			n = p.node(Call, "", n.Start, n.At, p.list([]*Node{n}, ")", p.expression)...)
		default:
			return n
		}
	}
}

// list appends comma-separated items up to and including the closing symbol.
func (p *parser) list(items []*Node, closing string, item func() *Node) []*Node {
	for p.token.text != closing {
		if items = append(items, item()); !p.accept(",") {
			break
		}
	}
	p.expect(closing)
	return items
}

func (p *parser) creation(start int) *Node {
	at := p.token.start
	class := p.class()
	if p.accept("(") {
		return p.node(New, class, start, at, p.list(nil, ")", p.expression)...)
	}
	if dimensions := p.dimensions(); dimensions != "" {
		return p.arrayOf(class+dimensions, start, at)
	}
	var lengths []*Node
	var more string
	for p.expect("["); ; p.advance() {
		lengths = append(lengths, p.expression())
		p.expect("]")
		p.checkDepth(len(lengths), at)
		if more = p.dimensions(); more != "" || p.token.text != "[" {
			break
		}
	}
	return p.node(ArraySized, class+strings.Repeat("[]", len(lengths))+more, start, at, lengths...)
}

func (p *parser) arrayOf(class string, start, at int) *Node {
	p.enter()
	defer p.leave()
	p.expect("{")
	element := strings.TrimSuffix(class, "[]")
	return p.node(ArrayOf, class, start, at, p.list(nil, "}", func() *Node {
		if p.token.text == "{" && strings.HasSuffix(element, "[]") {
			return p.arrayOf(element, p.token.start, p.token.start)
		}
		return p.expression()
	})...)
}
