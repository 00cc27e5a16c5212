package view

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/native"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/table"
)

const mostFilterBytes = 2000

// termPattern has an operator, a value that is in quotes or not, and what joins the next term.
var termPattern = regexp.MustCompile(`(?s)^\s*(!=|>=|<=|==|[=<>!])?\s*(?:"((?:[^"]|"")*)"|(.*?))\s*(&&|\|\||$)`)

// conditions is what was typed into a grid, as filters. Their text has only column names, operators and the names of
// variables: what the user typed is in the variables alone, and is never parsed as a formula.
type conditions struct {
	zone      *time.Location
	filters   []bind.Filter
	variables native.Scope
	values    []any
	problems  map[string]string
}

// term is one comparison, such as `>= 5`.
type term struct {
	operator, value string
	quoted          bool
}

func translate(t *table.Table, q query, zone *time.Location) *conditions {
	c := &conditions{zone: zone, variables: native.Scope{}, problems: map[string]string{}}
	search := term{value: strings.TrimSpace(q.Search[:min(len(q.Search), mostFilterBytes)]), quoted: true}
	found := bind.Filters("false")
	for i, of := range t.Types() {
		name := t.Names[i]
		if text, typed := q.Filters[name]; typed {
			if f, err := c.parse(name, of, text); err != nil {
				c.problems[name] = err.Error()
			} else if len(f.Any) > 0 {
				c.filters = append(c.filters, f)
			}
		}
		if search.value != "" && isShown(t, name) && kindOf(of) != otherKind {
			if text, err := c.test(name, of, search); err == nil {
				found = append(found, bind.Filter{Text: text})
			}
		}
	}
	if search.value != "" {
		c.filters = append(c.filters, bind.Filter{Any: found})
	}
	return c
}

func (c *conditions) signature() string { return fmt.Sprintf("%s %#v", bind.Join(c.filters), c.values) }

// variable returns a name for the value.
func variable[T native.Value](c *conditions, value T) string {
	name := "__typed_" + strconv.Itoa(len(c.values))
	c.variables[name], c.values = native.Var(value), append(c.values, value)
	return name
}

// parse reads terms that are joined by && and, more loosely, by ||.
func (c *conditions) parse(name string, of *dtype.Type, text string) (bind.Filter, error) {
	if len(text) > mostFilterBytes {
		return bind.Filter{}, fmt.Errorf("a filter has at most %d characters", mostFilterBytes)
	}
	var alternatives, terms []bind.Filter
	for {
		parts := termPattern.FindStringSubmatchIndex(text)
		part := func(i int) string { return text[max(parts[2*i], 0):max(parts[2*i+1], 0)] }
		t := term{strings.Replace(part(1), "==", "=", 1), strings.ReplaceAll(part(2), `""`, `"`) + part(3), parts[4] >= 0}
		if t.value != "" || t.quoted { // a term without a value is still being typed
			test, err := c.test(name, of, t)
			if err != nil {
				return bind.Filter{}, err
			}
			terms = append(terms, bind.Filter{Text: test})
		}
		if part(4) != "&&" && len(terms) > 0 {
			alternatives, terms = append(alternatives, bind.Filter{All: terms}), nil
		}
		if part(4) == "" {
			return bind.Filter{Any: alternatives}, nil
		}
		text = text[parts[1]:]
	}
}

// test returns a term's formula. A null passes only `null`, and the negation of another value.
func (c *conditions) test(name string, of *dtype.Type, t term) (text string, err error) {
	if opposite, negated := map[string]string{"!": "", "!=": "="}[t.operator]; negated {
		t.operator = opposite
		text, err = c.test(name, of, t)
		return "!(" + text + ")", err
	}
	isEquality := t.operator == "" || t.operator == "="
	switch {
	case isEquality && !t.quoted && strings.EqualFold(t.value, "null"):
		return "isNull(" + name + ")", nil
	case of.IsNumeric() || of == dtype.BigDecimal || of == dtype.BigInteger:
		text, err = c.testNumber(name, of, t)
	case of == dtype.Instant || of == dtype.LocalDate || of == dtype.LocalTime:
		text, err = c.testTime(name, of, t)
	case of == dtype.Duration:
		text, err = c.testDuration(name, t)
	case of == dtype.Bool:
		text, err = testTruth(name, t, isEquality)
	case of == dtype.PyObject:
		err = errors.New("a column of Python objects takes only null and !null")
	case of == dtype.String:
		text = c.testText(name, t)
	default:
		text = c.testText("(`` + "+name+")", t)
	}
	return "!isNull(" + name + ") && " + text, err
}
