package framing

import (
	"deephavengo/engine/arrowio"
	"deephavengo/engine/fault"
)

// The kinds of message.
const (
	SchemaHeader = iota + 1
	DictionaryHeader
	RecordBatchHeader
)

// checker bounds what a message's header claims by the header's size. The Arrow library allocates and recurses as far
// as a header tells it to, and neither failure can be recovered from.
type checker struct{ budget, mostNesting int }

// CheckHeader refuses a message that the library could not survive.
func CheckHeader(header []byte, mostNesting int) error {
	return arrowio.Guarded(func() error {
		c, message := checker{16 * len(header), mostNesting}, Root(header)
		ok := c.pairs(message, 4)
		switch content := message.Table(2); message.Int(1, 1) {
		case SchemaHeader:
			ok = ok && c.schema(content)
		case DictionaryHeader:
			ok = ok && c.batch(content.Table(1))
		case RecordBatchHeader:
			ok = ok && c.batch(content)
		default:
			ok = false
		}
		if !ok {
			return c.refusal()
		}
		return nil
	})
}

func (c *checker) refusal() error {
	return fault.Input("an Arrow message is malformed, or nested more than %d deep", c.mostNesting)
}

func (c *checker) schema(schema Flat) bool {
	return c.fields(schema, 1, 0) && c.pairs(schema, 2) && c.spend(8*schema.Len(3))
}

func (c *checker) spend(bytes int) bool {
	c.budget -= bytes
	return bytes >= 0 && c.budget >= 0
}

func (c *checker) pairs(owner Flat, slot int) bool {
	for i := range owner.Len(slot) {
		if pair := owner.Element(slot, i); !c.spend(16 + pair.Len(0) + pair.Len(1)) {
			return false
		}
	}
	return true
}

func (c *checker) fields(owner Flat, slot, depth int) bool {
	const unionType = 14
	for i := range owner.Len(slot) {
		field := owner.Element(slot, i)
		if depth == c.mostNesting || !c.spend(16+field.Len(0)) || !c.pairs(field, 6) || !c.fields(field, 5, depth+1) {
			return false
		}
		if field.Int(2, 1) == unionType && !c.spend(4*field.Table(3).Len(1)) {
			return false
		}
	}
	return true
}

func (c *checker) batch(batch Flat) bool {
	const variadicCounts = 4
	if !c.spend(16*batch.Len(1)) || !c.spend(16*batch.Len(2)) || !c.spend(8*batch.Len(variadicCounts)) {
		return false
	}
	for counts, i := batch.Bytes(variadicCounts), 0; i < len(counts); i++ {
		if count := Signed(counts[8*i : 8*i+8]); count < 0 || count > int64(batch.Len(2)) {
			return false
		}
	}
	return true
}
