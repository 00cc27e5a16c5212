// Package library holds every operator, function, method and constant of the formula language, as one table of
// signatures. Overload resolution, suggestions in errors and docs/functions.md all come from that table.
package library

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula/expr"
)

// signature is one overload.
type signature struct {
	// names are separated by commas: "abs,Math.abs". A method is ".name", with its receiver as the first parameter;
	// an operator is its symbol, and a constructor is "new Class".
	names    string
	doc      string // "" continues the overload before
	params   []*dtype.Type
	variadic bool // the last parameter may repeat
	expr.Func
	// expand, if set, builds the call in place of the Func, of which only Result then counts, for the reference.
	expand expander
}

// expander builds a call from arguments that have been converted to the parameters' types.
type expander func(b *expr.Builder, args []*expr.Node) (*expr.Node, error)

// Parameters of these types take a family of types, unconverted. As a result each stands for one of its family.
var (
	anything = dtype.Opaque("any")
	number   = dtype.Opaque("number")
	sequence = dtype.Opaque("array")
)

type section struct {
	title      string
	signatures []signature
}

func sections() []section {
	return []section{
		{"Operators", operators()},
		{"Nulls", nullFunctions()},
		{"Mathematics", mathFunctions()},
		{"Random numbers", randomFunctions()},
		{"Strings", stringFunctions()},
		{"Time", timeFunctions()},
		{"Arrays and vectors", arrayFunctions()},
	}
}

// table is built at first use, to keep start-up short. Macros refer to it, so it cannot be initialised in place.
var table func() map[string][]*signature

func init() { table = sync.OnceValue(index) }

func index() map[string][]*signature {
	byName := map[string][]*signature{}
	for _, part := range sections() {
		for i := range part.signatures {
			sig := &part.signatures[i]
			sig.Name = sig.names
			for name := range strings.SplitSeq(sig.names, ",") {
				byName[name] = append(byName[name], sig)
			}
		}
	}
	return byName
}

// Has reports whether a function has that name.
func Has(name string) bool { return table()[name] != nil }

// HasMethod reports whether a type has a method of that name.
func HasMethod(t *dtype.Type, name string) bool {
	return slices.ContainsFunc(table()["."+name], func(sig *signature) bool { return conversionDistance(t, sig.params[0]) >= 0 })
}

// StaticName returns the library's name for a dotted name, which drops a Java package.
func StaticName(path []string) string {
	name := strings.Join(path[packageParts(path):], ".")
	for _, class := range []string{"DateTimeUtils.", "Numeric.", "Basic."} { // their functions need no class
		name = strings.TrimPrefix(name, class)
	}
	return name
}

// packageParts counts the leading parts of a path that name a Java package.
func packageParts(path []string) int {
	if path[0] != "java" && path[0] != "io" {
		return 0
	}
	return max(0, slices.IndexFunc(path, func(part string) bool { return 'A' <= part[0] && part[0] <= 'Z' }))
}

// SimpleName drops the package from a class's name.
func SimpleName(class string) string { return class[strings.LastIndexByte(class, '.')+1:] }

// HasStatics reports whether some function belongs to the class that a dotted name starts with.
func HasStatics(name string) bool {
	class, _, _ := strings.Cut(name, ".")
	return slices.ContainsFunc(FunctionNames(), func(known string) bool { return strings.HasPrefix(known, class+".") })
}

// FunctionNames lists all names, in order.
func FunctionNames() []string { return slices.Sorted(maps.Keys(table())) }

func (sig *signature) param(i int) *dtype.Type { return sig.params[min(i, len(sig.params)-1)] }

// distance measures how far the arguments are from the parameters, or is negative if they do not fit.
func (sig *signature) distance(args []*expr.Node) int {
	if len(args) < len(sig.params) || len(args) > len(sig.params) && !sig.variadic {
		return -1
	}
	total := 0
	for i, arg := range args {
		step := conversionDistance(arg.Type, sig.param(i))
		if step < 0 {
			return -1
		}
		total += step
	}
	return total
}

// resolve returns the nearest overload, the first of equals, or nil.
func resolve(name string, args []*expr.Node) *signature {
	var best *signature
	nearest := 0
	for _, sig := range table()[name] {
		if d := sig.distance(args); d >= 0 && (best == nil || d < nearest) {
			best, nearest = sig, d
		}
	}
	return best
}

// Accepts reports whether some overload takes the arguments, or may once their values are known.
func Accepts(name string, args []*expr.Node) bool { return resolve(name, args) != nil }

// Apply builds a call of a function or an operator. It may change args.
func Apply(b *expr.Builder, name string, args ...*expr.Node) (*expr.Node, error) {
	sig := resolve(name, args)
	if sig == nil {
		return nil, mismatch(name, args)
	}
	for i, arg := range args {
		switch param := sig.param(i); {
		case param == number && (arg.Type == expr.Null || arg.Type == dtype.Char):
			args[i] = convert(b, arg, dtype.Int)
		case param == sequence && arg.Type == expr.Null:
			args[i] = convert(b, arg, dtype.ArrayOf(dtype.Object))
		case param != anything && param != number && param != sequence:
			args[i] = convert(b, arg, param)
		}
	}
	if sig.expand != nil {
		return sig.expand(b, args)
	}
	return b.Apply(&sig.Func, args...), nil
}

// call is Apply for the library's own calls, which always resolve.
func call(b *expr.Builder, name string, args ...*expr.Node) *expr.Node {
	n, err := Apply(b, name, args...)
	if err != nil {
		panic(err)
	}
	return n
}

// shownOverloads keeps an error short.
const shownOverloads = 8

func mismatch(name string, args []*expr.Node) error {
	types := make([]*dtype.Type, len(args))
	for i, arg := range args {
		types[i] = arg.Type
	}
	overloads := table()[name]
	if name[0] == '.' {
		takesReceiver := func(sig *signature) bool { return conversionDistance(types[0], sig.params[0]) >= 0 }
		overloads = slices.DeleteFunc(slices.Clone(overloads), func(sig *signature) bool { return !takesReceiver(sig) })
		if len(overloads) == 0 {
			var methods []string
			for _, known := range FunctionNames() {
				if known[0] == '.' && slices.ContainsFunc(table()[known], takesReceiver) {
					methods = append(methods, known[1:])
				}
			}
			return fmt.Errorf("%s has no member named %s.%s", TypeName(types[0]), name[1:], fault.DidYouMean(name[1:], methods))
		}
	}
	if len(overloads) == 0 || isOperator(name) {
		return fmt.Errorf("there is no %s", spell(name, types, false))
	}
	var known []string
	for _, sig := range overloads[:min(len(overloads), shownOverloads)] {
		known = append(known, spell(name, sig.params, sig.variadic))
	}
	return fmt.Errorf("there is no %s, only %s", spell(name, types, false), strings.Join(known, ", "))
}

func isOperator(name string) bool { return strings.ContainsAny(name[:1], "+-*/%<>=!&|^~[") }

// spell writes a call as a formula would, with types for arguments.
func spell(name string, types []*dtype.Type, variadic bool) string {
	args := make([]string, len(types))
	for i, t := range types {
		args[i] = TypeName(t)
	}
	if variadic {
		args[len(args)-1] += "..."
	}
	switch {
	case name == "[]":
		return args[0] + "[" + args[1] + "]"
	case isOperator(name) && len(args) == 1:
		return name + args[0]
	case isOperator(name):
		return args[0] + " " + name + " " + args[1]
	case name[0] == '.':
		name, args = args[0]+name, args[1:]
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}
