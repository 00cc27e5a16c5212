// Package library holds every operator, function, method and constant of the formula language, as one table of
// signatures. Overload resolution, suggestions in errors and docs/functions.md all come from that table.
package library

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"deephavengo/engine/dtype"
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
	spreads  bool // the last parameter is an array, whose elements may be written one by one
	expr.Func
	// expand, if set, builds the call in place of the Func, of which only Result then counts, for the reference.
	expand expander
}

// expander builds a call from arguments that have been converted to the parameters' types.
type expander func(b *expr.Builder, args []*expr.Node) (*expr.Node, error)

type section struct {
	title      string
	signatures func() []signature
}

func sections() []section {
	return []section{
		{"Operators", operators},
		{"Nulls", nullFunctions},
		{"Mathematics", mathFunctions},
		{"Numbers and their text", numberFunctions},
		{"Big numbers", bigFunctions},
		{"Random numbers", randomFunctions},
		{"Strings", stringFunctions},
		{"Regular expressions", regexFunctions},
		{"Arrays and vectors", arrayFunctions},
		{"Sorting and searching", orderFunctions},
		{"Statistics", statistics},
		{"Time", timeFunctions},
		{"Dates and clocks", localFunctions},
		{"Methods of java.time", javaTimeFunctions},
		{"Time as text", timeTextFunctions},
		{"Business calendars", businessFunctions},
		{"Other idioms of Java", javaIdioms},
		{"Rarer members of Java's classes", rarerMembers},
		{"Colours", colourFunctions},
	}
}

// table is built at first use, to keep start-up short. Macros refer to it, so it cannot be initialised in place.
var table func() map[string][]*signature

func init() { table = sync.OnceValue(index) }

func index() map[string][]*signature {
	const names = 1200
	byName := make(map[string][]*signature, names)
	for _, part := range sections() {
		all := part.signatures()
		for i := range all {
			for name := range strings.SplitSeq(all[i].names, ",") {
				byName[name] = append(byName[name], &all[i])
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
	if class, function, ok := strings.Cut(name, "."); ok && slices.Contains(importedClasses, class) {
		return function
	}
	if len(path) == 1 && !Has(name) {
		return cmp.Or(imported(name, Has), name)
	}
	return strings.Replace(name, "StrictMath.", "Math.", 1)
}

// importedClasses are those whose members need no class.
var importedClasses = []string{
	"Basic", "BinSearch", "BinSearchAlgo", "Calendars", "Cast", "Color", "ColorUtilImpl", "DateTimeUtils", "Logic", "Numeric", "Parse",
	"QueryConstants", "Sort", "StaticCalendarMethods",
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
