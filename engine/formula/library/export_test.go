package library

import (
	"cmp"
	"slices"
	"strings"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
)

// Overload is a signature with a concrete type for each parameter.
type Overload struct {
	Name, Text string
	Params     []*dtype.Type
}

// Overloads lists each signature once for each of some members of its families. Those with side effects are left out.
func Overloads() (all []Overload) {
	members := map[*dtype.Type][]*dtype.Type{
		anything: {dtype.Double, dtype.String, dtype.Int}, element: {dtype.Double, dtype.String, dtype.Int},
		number: {dtype.Double, dtype.Int}, anyNumber: {dtype.Double, dtype.BigDecimal}, bigNumber: {dtype.BigDecimal, dtype.BigInteger},
		moment: {dtype.Instant, dtype.ZonedDateTime}, anyDate: {dtype.LocalDate, dtype.Instant, dtype.String}, paint: {typeOf[colour](), dtype.Long},
		numbers: {dtype.ArrayOf(dtype.Double), dtype.ArrayOf(dtype.Float)}, integers: {dtype.ArrayOf(dtype.Int)}, booleans: {dtype.ArrayOf(dtype.Bool)},
		sequence: {dtype.VectorOf(dtype.Double), dtype.VectorOf(dtype.String), dtype.VectorOf(dtype.Int)},
	}
	for _, part := range sections() {
		for _, sig := range part.signatures() {
			if sig.Traits&expr.Serial != 0 && sig.params[0] != typeOf[*javaRandom]() || slices.Contains(sig.params, matcher.Result) {
				continue
			}
			name, _, _ := strings.Cut(sig.names, ",")
			for choice := range 3 {
				params := slices.Clone(sig.params)
				for i, param := range params {
					if family := members[param]; family != nil {
						params[i] = family[min(choice, len(family)-1)]
					}
				}
				if text := spellCall(name, params, false); choice == 0 || text != all[len(all)-1].Text {
					all = append(all, Overload{name, text, params})
				}
			}
		}
	}
	return all
}

// BuildTable builds the table of signatures afresh.
func BuildTable() int { return len(index()) }

// Reference writes docs/functions.md.
func Reference() string {
	var page strings.Builder
	page.WriteString(`# Functions

The operators, functions and methods of [the formula language](formulas.md). This page is generated from the library's table of
signatures by ` + "`go test ./engine/formula/library -update`" + `.

A null argument gives null unless the description says otherwise. Where a line has several names, they are the same function; a
name that starts with a dot is a method of the first argument. A last argument marked ` + "`...`" + ` may repeat or, if it is an array, be
written as its elements. Some parameters take a family of types:

| Family | Types |
|---|---|
| number; big number; any number | byte, short, char, int, long, float, double; BigDecimal, BigInteger; all of these |
| array, vector | Any array or vector. As a result, one with the same element type |
| element | The element type of the array |
| moment | Instant, ZonedDateTime |
| date | LocalDate, a String such as 2024-03-01, or a moment |
| colour | Color, its name, or a format |
`)
	for _, part := range sections() {
		page.WriteString("\n## " + part.title + "\n")
		all := part.signatures()
		for len(all) > 0 {
			count := 1 + cmp.Or(slices.IndexFunc(all[1:], func(sig signature) bool { return sig.doc != "" })+1, len(all)) - 1
			page.WriteString("\n" + all[0].doc + "\n\n")
			writeGroup(&page, all[:count])
			all = all[count:]
		}
	}
	page.WriteString("\n## Constants\n\n" + quoted(ConstantNames()) + "\n\nThe colours are those of CSS in upper case, such as `RED`, " +
		"`NO_FORMATTING`, and Deephaven's palette, such as `VIVID_GREEN`.\n")
	return page.String()
}

func quoted(texts []string) string { return "`" + strings.Join(texts, "`, `") + "`" }

func writeGroup(page *strings.Builder, group []signature) {
	var order []string
	forms := map[string][]string{}
	for _, sig := range group {
		if forms[sig.names] == nil {
			order = append(order, sig.names)
		}
		forms[sig.names] = append(forms[sig.names], spellCall("f", sig.params, sig.variadic || sig.spreads)[1:]+" → "+TypeName(sig.Result))
	}
	for _, names := range order {
		page.WriteString("- " + quoted(strings.Split(names, ",")) + ": " + strings.Join(forms[names], "; ") + "\n")
	}
}
