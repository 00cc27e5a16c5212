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

// parser keeps its first error and from then on sees only the end of the text, so every loop stops.
type parser struct {
	text    string
	token   token
	lastEnd int
	nesting int
	nodes   []Node
	err     error
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
	p.token = token{start: len(p.text), end: len(p.text)}
}

var advice = map[string]string{
	"and": "write && for and", "or": "write || for or", "not": "write ! for not", "**": "write pow(x, y) for a power",
	"if": "write condition ? a : b", "->": "lambdas are not supported; call a Python function",
	"in": "a match filter such as X in 1, 2 must be a whole filter",
}

func (p *parser) unexpected(wanted string) {
	found := "the end"
	if p.token.kind != endToken {
		found = p.token.text
	}
	if hint := advice[found]; hint != "" {
		found += ": " + hint
	}
	p.fail(Errorf(p.token.start, "expected %s, found %s", wanted, found))
}

func (p *parser) advance() token {
	current := p.token
	p.lastEnd = current.end
	var err error
	if p.token, err = scan(p.text, current.end); err != nil {
		p.fail(err)
	}
	return current
}

func (p *parser) accept(text string) bool {
	found := p.token.text == text
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected(text)
	}
}

func (p *parser) word() token {
	if p.token.kind != wordToken {
		p.unexpected("a name")
	}
	return p.advance()
}

func (p *parser) checkDepth(depth, at int) {
	if depth > MaxDepth {
		p.fail(Errorf(at, "a formula may nest %d deep, and this one nests deeper", MaxDepth))
	}
}

// node makes a node that ends with the last token read.
func (p *parser) node(kind Kind, text string, start, at int, args ...*Node) *Node {
	if len(p.nodes) == 0 {
		p.nodes = make([]Node, 8)
	}
	n := &p.nodes[0]
	p.nodes = p.nodes[1:]
	*n = Node{Kind: kind, Text: text, Args: args, Start: start, At: at, End: p.lastEnd}
	for _, arg := range args {
		n.depth = max(n.depth, arg.depth+1)
	}
	p.checkDepth(n.depth, at)
	return n
}

func (p *parser) enter() {
	p.nesting++
	p.checkDepth(p.nesting, p.token.start)
}

func (p *parser) leave() { p.nesting-- }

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
