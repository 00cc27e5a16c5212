package library

import (
	"errors"
	"strings"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/regex"
	"deephavengo/engine/vec"
)

// patterns gives each row its regular expression, the second argument.
type patterns struct {
	sources  operand[string]
	compiled map[string]*regex.Pattern
	constant *regex.Pattern
}

func (p *patterns) at(row int) (pattern *regex.Pattern, err error) {
	if p.constant != nil {
		return p.constant, nil
	}
	if pattern = p.compiled[p.sources.at(row)]; pattern == nil {
		pattern, err = regex.Compile(p.sources.at(row))
		p.compiled[p.sources.at(row)] = pattern
	}
	return pattern, err
}

// polled is at for a loop over rows, which it lets the user stop.
func (p *patterns) polled(c *expr.Call, row int) (*regex.Pattern, error) {
	pattern, err := p.at(row)
	if err == nil && row%pollRows == 0 {
		err = c.Poll()
	}
	return pattern, err
}

// withPattern defines a method whose first argument is a regular expression, compiled once if it is constant.
func withPattern(names, doc string, params []*dtype.Type, result *dtype.Type, run func(c expr.Call, p *patterns) vec.Vector) signature {
	return checkedMacro(names, doc, params, result, func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
		f := &expr.Func{Name: names, Result: result, Cost: 10 * stringCost, Traits: expr.CanFail, TakesCodes: true}
		var constant *regex.Pattern
		if source, ok := constantOf[string](args[1]); ok {
			var err error
			if constant, err = regex.Compile(source); err != nil {
				return nil, err
			}
			if result == dtype.Bool {
				f.Traits = 0
			}
		}
		f.Kernel = strict(func(c expr.Call) vec.Vector {
			return run(c, &patterns{read[string](c.Args[1]), map[string]*regex.Pattern{}, constant})
		})
		return b.Apply(f, args...), nil
	})
}

var twoStrings = types(dtype.String, dtype.String)

// pollRows is how many rows of text are searched between two questions of whether to stop.
const pollRows = 32

func matching(names, doc string, test func(p *regex.Pattern, results []bool, texts []string)) signature {
	return withPattern(names, doc, twoStrings, dtype.Bool, func(c expr.Call, p *patterns) vec.Vector {
		subjects, step := vec.Values[string](expanded(c.S, c.Args[0], c.N)), 1
		if p.constant != nil {
			step = pollRows
		}
		return produce(c, func(out []bool) error {
			for row := 0; row < len(out); row += step {
				pattern, err := p.polled(&c, row)
				if err != nil {
					return err
				}
				test(pattern, out[row:], subjects[row:min(row+step, len(out))])
			}
			return nil
		})
	})
}

//go:noinline
func substituting(names, doc string, all bool) signature {
	return withPattern(names, doc, types(dtype.String, dtype.String, dtype.String), dtype.String, func(c expr.Call, p *patterns) vec.Vector {
		subjects, replacements := read[string](c.Args[0]), read[string](c.Args[2])
		return texts(c, func(text []byte, row int) ([]byte, error) {
			pattern, err := p.polled(&c, row)
			if err != nil {
				return nil, err
			}
			return pattern.Replace(text, subjects.at(row), replacements.at(row), all, roomOf(c))
		})
	})
}

func split(call expr.Call, p *patterns) vec.Vector {
	var parts []string
	return cellKernel(func(c *cellCall) {
		var pattern *regex.Pattern
		if pattern, c.err = p.at(c.row); c.err != nil {
			return
		}
		subject := string([]byte(scalar[string](c, 0))) // The parts outlive the chunk.
		c.work += pollElements / pollRows
		if parts = pattern.Split(parts[:0], subject, int(scalar[int32](c, 2))); c.make(len(parts)) {
			copy(vec.Values[string](*c.made), parts)
		}
	})(call)
}

// onePart is text.split(pattern, limit)[index], with no array in between.
//
//go:noinline
func onePart() *signature {
	params := types(dtype.String, dtype.String, dtype.Int, dtype.Long)
	sig := withPattern("one part", "", params, dtype.String, func(c expr.Call, p *patterns) vec.Vector {
		subjects, limits, indices := read[string](c.Args[0]), read[int32](c.Args[2]), read[int64](c.Args[3])
		return produce(c, func(out []string) error {
			var parts []string
			for row := range out {
				pattern, err := p.polled(&c, row)
				if err != nil {
					return err
				}
				parts = pattern.Split(parts[:0], subjects.at(row), int(limits.at(row)))
				index := indices.at(row)
				if index < 0 || index >= int64(len(parts)) {
					return outsideArray(index, len(parts))
				}
				out[row] = parts[index]
			}
			return nil
		})
	})
	return &sig
}

// matcher stands for a text and a pattern until a method takes them out again.
var matcher = expr.Func{Result: dtype.Opaque("java.util.regex.Matcher"), Traits: expr.CanFail, Kernel: func(c expr.Call) vec.Vector {
	return c.Fail(errLoneMatcher)
}}

var errLoneMatcher = errors.New("a Matcher cannot be kept; call find, matches, replaceAll or replaceFirst on it at once")

func ofMatcher(name string, method signature) signature {
	return checkedMacro(name, "", append(types(matcher.Result), method.params[2:]...), method.Result, func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
		if args[0].Func != &matcher {
			return nil, errLoneMatcher
		}
		return method.build(b, append([]*expr.Node{args[0].Args[0], args[0].Args[1]}, args[1:]...))
	})
}

func regexFunctions() []signature {
	matches := matching(".matches", "Whether a regular expression matches the whole string.", (*regex.Pattern).MatchEach)
	all := substituting(".replaceAll", "Replaces matches of a regular expression. $1 is its first group.", true)
	first := substituting(".replaceFirst", "", false)
	parts := dtype.ArrayOf(dtype.String)
	return []signature{
		matches,
		checkedMacro("Pattern.matches", "", twoStrings, dtype.Bool, func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
			return Apply(b, ".matches", args[1], args[0])
		}),
		all, first,
		withPattern(".split", "The parts between matches: at most as many as a positive limit, and by default without empty ones at the end.",
			types(dtype.String, dtype.String, dtype.Int), parts, split),
		alias(".split", "", twoStrings, parts, ".split", int32(0)),
		retyping("Pattern.compile", "The same by way of a Pattern, which is its text here. find looks for a match anywhere.", dtype.String, dtype.String),
		macro(".matcher", "", twoStrings, matcher.Result, func(b *expr.Builder, args []*expr.Node) *expr.Node { return b.Apply(&matcher, args[1], args[0]) }),
		ofMatcher(".find", matching("find", "", (*regex.Pattern).FindInEach)), ofMatcher(".matches", matches),
		ofMatcher(".replaceAll", all), ofMatcher(".replaceFirst", first),
		fn1("Pattern.quote", "A regular expression for exactly that text.", func(text string) string {
			return `\Q` + strings.ReplaceAll(text, `\E`, `\E\\E\Q`) + `\E`
		}),
	}
}
