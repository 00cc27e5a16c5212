package jsonscan

import "github.com/goccy/go-json/jsontext"

// Field is a place in a JSON document at or below which some column's value lies.
type Field struct {
	// Columns take this value.
	Columns []int
	// Ordered has the children in the order of the columns, which documents tend to follow.
	Ordered []*Field
	// Label is the key with its quotes and colon, as compact JSON spells it.
	Label    string
	children map[string]*Field
	rank     int
}

// Child finds or adds the field of a key.
func (f *Field) Child(key string) *Field {
	if f.children[key] == nil {
		if f.children == nil {
			f.children = map[string]*Field{}
		}
		quoted, _ := jsontext.AppendQuote(nil, key)
		c := &Field{rank: len(f.Ordered), Label: string(quoted) + ":"}
		f.children[key], f.Ordered = c, append(f.Ordered, c)
	}
	return f.children[key]
}
