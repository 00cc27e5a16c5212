package library

import (
	"fmt"
	"slices"
	"strings"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula/expr"
)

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
		return fmt.Errorf("there is no %s", spellCall(name, types, false))
	}
	var known []string
	for _, sig := range overloads[:min(len(overloads), shownOverloads)] {
		known = append(known, spellCall(name, sig.params, sig.variadic || sig.spreads))
	}
	return fmt.Errorf("there is no %s, only %s", spellCall(name, types, false), strings.Join(known, ", "))
}

func isOperator(name string) bool { return strings.ContainsAny(name[:1], "+-*/%<>=!&|^~[") }

// spellCall writes a call as a formula would, with types for arguments.
func spellCall(name string, types []*dtype.Type, variadic bool) string {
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
