package syntax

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
