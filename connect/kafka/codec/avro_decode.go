package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/twmb/avro"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/vec"
)

// SchemaLookup finds the schema that a payload names. If it fails the scratch, the record is not to blame.
type SchemaLookup func(s *vec.Scratch, id int) (*avro.Schema, error)

// step reads some of a record's fields.
type step func(c *cursor, vectors []vec.Vector, row int)

type avroDecoder struct {
	Columns
	root *avro.SchemaNode
	// positions has each column by its field's path, such as "order.price".
	positions map[string]int
	lookup    SchemaLookup
	steps     sync.Map // by the number of the writer's schema
}

// AvroDecoder makes a column of each field of a schema, and of the fields of its nested records. mapping names columns
// by path. Records that were written with another version are resolved by Avro's rules. With a nil lookup, payloads
// have no header and follow this very schema.
func AvroDecoder(schema *avro.Schema, mapping map[string]string, mappedOnly bool, lookup SchemaLookup) (*Decoder, error) {
	root, err := recordOf(schema)
	if err != nil {
		return nil, err
	}
	d := &avroDecoder{root: root, positions: map[string]int{}, lookup: lookup}
	d.addColumns(root, "", mapping, mappedOnly)
	for path := range mapping {
		if _, found := d.positions[path]; !found {
			return nil, fault.Input("the mapping names %q, which is not a field of the Avro schema", path)
		}
	}
	own, err := d.record(root, root, "", 0)
	if err != nil {
		return nil, fault.Input("the Avro schema cannot be used: %w", err)
	}
	return &Decoder{d.Columns, func(s *vec.Scratch, payloads [][]byte, reject Reject) []vec.Vector {
		return d.decode(s, own, payloads, reject)
	}}, nil
}

func (d *avroDecoder) addColumns(record *avro.SchemaNode, prefix string, mapping map[string]string, mappedOnly bool) {
	for i := range record.Fields {
		path := prefix + record.Fields[i].Name
		n, _, _ := optional(&record.Fields[i].Type)
		name, mapped := mapping[path]
		if n.Type == "record" {
			d.addColumns(n, path+".", mapping, mappedOnly)
		} else if mapped || !mappedOnly {
			if !mapped {
				name = strings.ReplaceAll(path, ".", "__")
			}
			t := typeOf(n)
			if t == nil {
				t = dtype.String
			}
			d.positions[path], d.Names, d.Types = len(d.Names), append(d.Names, name), append(d.Types, t)
		}
	}
}

var (
	errNoHeader = errors.New("the Avro data does not start with the number of a schema")
	errLeftOver = errors.New("the Avro data goes on past the end of its schema")
)

func (d *avroDecoder) decode(s *vec.Scratch, read step, payloads [][]byte, reject Reject) []vec.Vector {
	vectors := make([]vec.Vector, len(d.Types))
	for i, t := range d.Types {
		vectors[i] = s.Nulls(t, len(payloads))
	}
	c, lastID := new(cursor), -1
	for row, payload := range payloads {
		if payload == nil {
			continue
		}
		if d.lookup != nil {
			if len(payload) < avroHeaderBytes || payload[0] != 0 {
				reject(row, errNoHeader)
				continue
			}
			if id := int(binary.BigEndian.Uint32(payload[1:])); id != lastID {
				if read, lastID = d.stepFor(s, id), id; s.Err() != nil {
					break
				}
			}
			payload = payload[avroHeaderBytes:]
		}
		*c = cursor{rest: payload}
		if read(c, vectors, row); len(c.rest) > 0 {
			c.check(errLeftOver)
		}
		if c.err != nil {
			reject(row, c.err)
		}
	}
	return vectors
}

// stepFor returns a step that rejects each record if the schema is unknown or does not fit.
func (d *avroDecoder) stepFor(s *vec.Scratch, id int) step {
	if known, found := d.steps.Load(id); found {
		return known.(step)
	}
	var written *avro.SchemaNode
	var read step
	schema, err := d.lookup(s, id)
	if err == nil {
		written, err = recordOf(schema)
	}
	if err == nil {
		read, err = d.record(written, d.root, "", 0)
	}
	if err != nil {
		err = fmt.Errorf("schema %d: %w", id, err)
		read = func(c *cursor, _ []vec.Vector, _ int) { c.check(err) }
	}
	if schema != nil {
		d.steps.Store(id, read)
	}
	return read
}

// record reads a written record into the columns of a wanted one.
func (d *avroDecoder) record(written, wanted *avro.SchemaNode, prefix string, depth int) (step, error) {
	if depth > MostNesting {
		return nil, errTooDeep
	}
	var steps []step
	found := make([]bool, len(wanted.Fields))
	for i := range written.Fields {
		w, path, target := &written.Fields[i], "", (*avro.SchemaNode)(nil)
		at := slices.IndexFunc(wanted.Fields, func(f avro.SchemaField) bool { return f.Name == w.Name })
		if at < 0 {
			at = slices.IndexFunc(wanted.Fields, func(f avro.SchemaField) bool { return slices.Contains(f.Aliases, w.Name) })
		}
		if at >= 0 {
			found[at], path, target = true, prefix+wanted.Fields[at].Name, &wanted.Fields[at].Type
		}
		read, err := d.field(&w.Type, target, path, depth)
		if err != nil {
			return nil, err
		}
		steps = append(steps, read)
	}
	for i := range wanted.Fields {
		if f := &wanted.Fields[i]; !found[i] && f.Default != nil {
			fill, err := d.defaulted(f, prefix+f.Name, depth)
			if err != nil {
				return nil, err
			}
			steps = append(steps, fill)
		}
	}
	return func(c *cursor, vectors []vec.Vector, row int) {
		for _, read := range steps {
			read(c, vectors, row)
		}
	}, nil
}

// field skips the value if wanted is nil.
func (d *avroDecoder) field(written, wanted *avro.SchemaNode, path string, depth int) (step, error) {
	inner, present, absent := optional(written)
	if wanted != nil {
		wanted, _, _ = optional(wanted)
	}
	position, isColumn := d.positions[path]
	switch {
	case isColumn:
		if read := readerFor(written, d.Types[position]); read != nil {
			return func(c *cursor, vectors []vec.Vector, row int) { read(c, vectors[position], row) }, nil
		}
	case wanted == nil || wanted.Type != "record":
		skip, err := skipperFor(written)
		return func(c *cursor, _ []vec.Vector, _ int) { skip(c) }, err
	case inner.Type == "record":
		read, err := d.record(inner, wanted, path+".", depth+1)
		return func(c *cursor, vectors []vec.Vector, row int) {
			if inner == written || c.isPresent(present, absent) {
				read(c, vectors, row)
			}
		}, err
	}
	return nil, fmt.Errorf("the field %s was written as %s, which does not fit its column", path, inner.Type)
}

// defaulted fills in a field that the writer did not have, by decoding its default.
func (d *avroDecoder) defaulted(f *avro.SchemaField, path string, depth int) (step, error) {
	schema, err := f.Type.Schema()
	if err != nil {
		return nil, err
	}
	encoded, err := schema.Encode(f.Default)
	if err != nil {
		return nil, err
	}
	read, err := d.field(&f.Type, &f.Type, path, depth)
	return func(c *cursor, vectors []vec.Vector, row int) {
		if rest := c.rest; c.err == nil {
			c.rest = encoded
			if read(c, vectors, row); c.err == nil {
				c.rest = rest
			}
		}
	}, err
}
