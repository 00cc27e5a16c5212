package library

import (
	"fmt"
	"regexp"
	"strings"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

func compilePattern(pattern string, whole bool) (*regexp.Regexp, error) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("%w (lookaround, backreferences and possessive repeats are not supported)", err)
	}
	if whole {
		return regexp.Compile(`\A(?:` + pattern + `)\z`)
	}
	return compiled, nil
}

// withPattern defines a method whose first argument is a regular expression, compiled once if it is constant.
func withPattern[R any](names, doc string, params int, result *dtype.Type, f func(pattern *regexp.Regexp, text, extra string) R) signature {
	whole := result == dtype.Bool
	return checkedMacro(names, doc, types(dtype.String, dtype.String, dtype.String)[:params], result, func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
		bound := &expr.Func{Result: result, Cost: 10 * stringCost, Traits: expr.CanFail}
		var constant *regexp.Regexp
		if source, ok := constantOf[string](args[1]); ok {
			var err error
			if constant, err = compilePattern(source, whole); err != nil {
				return nil, err
			}
			if whole {
				bound.Traits = 0
			}
		}
		bound.Kernel = strict(func(c expr.Call) vec.Vector {
			return produce(c, func(out []R) (err error) {
				pattern, texts, sources, extras := constant, read[string](c.Args[0]), read[string](c.Args[1]), read[string](c.Args[params-1])
				worst := 0 // bounds what replacing can make
				for i := range out {
					if constant == nil && (i == 0 || sources.at(i) != sources.at(i-1)) {
						if pattern, err = compilePattern(sources.at(i), whole); err != nil {
							return err
						}
					}
					if worst += (len(texts.at(i)) + 1) * len(extras.at(i)); params == 3 && worst > largestChunk {
						return errTooLarge
					}
					out[i] = f(pattern, texts.at(i), extras.at(i))
				}
				return nil
			})
		})
		return b.Apply(bound, args...), nil
	})
}

var replacementSyntax = regexp.MustCompile(`\\.|\$\d`)

// template rewrites Java's replacement text in Go's syntax.
func template(replacement string) string {
	if !strings.ContainsAny(replacement, `\$`) {
		return replacement
	}
	return replacementSyntax.ReplaceAllStringFunc(replacement, func(piece string) string {
		if piece[0] == '$' {
			return "${" + piece[1:] + "}"
		}
		return strings.ReplaceAll(piece[1:], "$", "$$")
	})
}

func replaceFirst(pattern *regexp.Regexp, text, replacement string) string {
	match := pattern.FindStringSubmatchIndex(text)
	if match == nil {
		return text
	}
	return string(pattern.ExpandString([]byte(text[:match[0]]), template(replacement), text, match)) + text[match[1]:]
}

func split(pattern *regexp.Regexp, text, _ string) vec.Vector {
	parts := pattern.Split(text, -1)
	for text != "" && len(parts) > 0 && parts[len(parts)-1] == "" {
		parts = parts[:len(parts)-1]
	}
	return vec.Of(dtype.String, parts).Clone()
}

func regexFunctions() []signature {
	return []signature{
		withPattern(".matches", "Whether a regular expression matches the whole string.", 2, dtype.Bool,
			func(pattern *regexp.Regexp, text, _ string) bool { return pattern.MatchString(text) }),
		withPattern(".replaceAll", "Replaces matches of a regular expression. $1 is its first group.", 3, dtype.String,
			func(pattern *regexp.Regexp, text, replacement string) string {
				return pattern.ReplaceAllString(text, template(replacement))
			}),
		withPattern(".replaceFirst", "", 3, dtype.String, replaceFirst),
		withPattern(".split", "The parts between matches of a regular expression, without empty ones at the end.", 2,
			dtype.ArrayOf(dtype.String), split),
	}
}
