package library

import (
	"slices"
	"strings"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/formula/expr"
)

type (
	// locales are only those that spell as the default one does.
	locales    struct{}
	textStyles struct{}

	locale    = enum[locales]
	textStyle = enum[textStyles]
)

func (locales) names() []string    { return []string{"US", "ENGLISH", "ROOT"} }
func (textStyles) names() []string { return []string{"FULL", "SHORT", "NARROW"} }

// inLocale defines a function as its overload without the locale.
func inLocale(name, doc string, params []*dtype.Type, result *dtype.Type) signature {
	at := slices.Index(params, typeOf[locale]())
	return checkedMacro(name, doc, params, result, func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
		return Apply(b, name, slices.Concat(args[:at], args[at+1:])...)
	})
}

func displayName[C enumClass](e enum[C], style textStyle, in locale) string {
	name := e.String()
	length := [...]int{len(name), 3, 1}[style]
	if in.String() == "ROOT" { // which has no full names
		length = min(length, 3)
	}
	return name[:1] + strings.ToLower(name[1:length])
}

func localeFunctions() []signature {
	text, where := dtype.String, typeOf[locale]()
	return []signature{
		inLocale(".toUpperCase", "A Locale may be US, ENGLISH or ROOT.", types(text, where), text), inLocale(".toLowerCase", "", types(text, where), text),
		inLocale("String.format", "", types(where, text, anything), text).repeating(),
		inLocale("DateTimeFormatter.ofPattern", "", types(text, where), typeOf[*chrono.Pattern]()),
		fn3(".getDisplayName", "", displayName[weekdays]), fn3(".getDisplayName", "", displayName[months]),
	}
}
