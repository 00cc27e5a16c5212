// Package kafka reads Kafka topics into live tables and writes tables to topics, on franz-go.
package kafka

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"deephavengo/engine/fault"
)

// properties reads a client's settings under their usual names. The first wrong one is kept in err.
type properties struct {
	given  map[string]string
	unread map[string]string
	err    error
}

func newProperties(given map[string]string) *properties {
	return &properties{given: given, unread: maps.Clone(given)}
}

func (p *properties) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fault.Input(format, args...)
	}
}

func (p *properties) text(name, fallback string) string {
	delete(p.unread, name)
	if value, found := p.given[name]; found {
		return value
	}
	return fallback
}

func (p *properties) number(name string, fallback int32) int32 {
	text := p.text(name, strconv.Itoa(int(fallback)))
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 0 {
		p.fail("%s must be a whole number from 0 to 2147483647, not %q", name, text)
	}
	return int32(n)
}

func (p *properties) millis(name string, fallback int32) time.Duration {
	return time.Duration(p.number(name, fallback)) * time.Millisecond
}

// choice returns one of the choices, whatever the case in which it was given. The first is the default.
func (p *properties) choice(name string, choices ...string) string {
	text := p.text(name, choices[0])
	at := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, text) })
	if at < 0 {
		p.fail("%s must be one of %s, not %q", name, strings.Join(choices, ", "), text)
	}
	return choices[max(at, 0)]
}

func (p *properties) flag(name string, fallback bool) bool {
	return p.choice(name, strconv.FormatBool(fallback), strconv.FormatBool(!fallback)) == "true"
}
