package kafka

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"deephavengo/connect/kafka/codec"
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

const anyPartition = -1

// change says which records rows give.
type change int

const (
	current change = iota
	// removed rows give their old key with a null value.
	removed
	// rekeyed rows do so too, if their key is now another.
	rekeyed
)

// recipe says how a row becomes a record.
type recipe struct {
	Produce
	key, value *codec.Encoder
	partition  int32
}

func newRecipe(ctx *exec.Context, like *table.Table, spec Produce, p *properties) (r *recipe, err error) {
	r = &recipe{Produce: spec, partition: anyPartition}
	switch {
	case spec.Key.Kind == "ignore" && spec.Value.Kind == "ignore":
		return nil, fault.Input("key_spec and value_spec cannot both be KeyValueSpec.IGNORE")
	case spec.Topic == "" && spec.TopicColumn == "":
		return nil, fault.Input("give a topic or a topic_col")
	case spec.Partition != nil:
		if r.partition = *spec.Partition; r.partition < 0 {
			return nil, fault.Input("the partition cannot be %d", r.partition)
		}
	}
	for i, name := range r.addressColumns() {
		if name != "" {
			positions, err := like.Find(name)
			if err != nil {
				return nil, err
			}
			if t := like.Columns[positions[0]].Type(); t != addressTypes[i] {
				return nil, fault.Input("column %s has the type %v, but must be %v", name, t, addressTypes[i])
			}
		}
	}
	schemas := newRegistry(p)
	if p.err != nil {
		return nil, p.err
	}
	if r.key, err = spec.Key.encoder(ctx, like, schemas); err != nil {
		return nil, err
	}
	r.value, err = spec.Value.encoder(ctx, like, schemas)
	return r, err
}

var addressTypes = [3]*dtype.Type{dtype.String, dtype.Int, dtype.Instant}

func (r *recipe) addressColumns() [3]string {
	return [3]string{r.TopicColumn, r.PartitionColumn, r.TimestampColumn}
}

// boundRecipe borrows a table's columns.
type boundRecipe struct {
	*recipe
	keys, values           []column.Column
	address                [3][]column.Column // each has one column or none
	keyColumns, allColumns table.ColumnSet
}

func (r *recipe) bind(t *table.Table) (b *boundRecipe, err error) {
	b = &boundRecipe{recipe: r}
	find := func(names ...string) []column.Column {
		positions, missing := t.Find(names...)
		b.allColumns, err = b.allColumns.Union(table.ColumnsAt(positions...)), cmp.Or(err, missing)
		return t.At(positions)
	}
	if r.key != nil {
		b.keys = find(r.key.Names...)
	}
	b.keyColumns = b.allColumns
	if r.value != nil {
		b.values = find(r.value.Names...)
	}
	for i, name := range r.addressColumns() {
		if name != "" {
			b.address[i] = find(name)
		}
	}
	return b, err
}

// records returns the records of each chunk of the rows.
func (b *boundRecipe) records(ctx *exec.Context, rows rowset.Sequence, what change) ([][]kgo.Record, error) {
	chunks := make([][]kgo.Record, (rows.Len()+ctx.ChunkRows-1)/ctx.ChunkRows)
	return chunks, scan.Parallel(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		when := column.When(what != current)
		records := b.addressed(s, c.Keys, when)
		encode(s, b.key, b.keys, c.Keys, when, func(row int, key []byte) { records[row].Key = key })
		switch what {
		case current:
			encode(s, b.value, b.values, c.Keys, when, func(row int, value []byte) { records[row].Value = value })
		case rekeyed:
			encode(s, b.key, b.keys, c.Keys, column.Current, func(row int, key []byte) {
				if bytes.Equal(key, records[row].Key) {
					records[row].Key = nil
				}
			})
			fallthrough
		case removed:
			records = slices.DeleteFunc(records, func(r kgo.Record) bool { return r.Key == nil })
		}
		chunks[c.Start/ctx.ChunkRows] = records
		return nil
	})
}

func (b *boundRecipe) addressed(s *vec.Scratch, keys rowset.Keys, when column.When) []kgo.Record {
	var vectors [3]vec.Vector
	for i, columns := range b.address {
		if vectors[i] = s.Nulls(addressTypes[i], keys.Len()); columns != nil {
			vectors[i] = columns[0].Read(s, keys, when)
		}
	}
	topics, partitions, times := vectors[0].Strings(s), vec.Values[int32](vectors[1]), vec.Values[int64](vectors[2])
	records, now, lastTopic := make([]kgo.Record, keys.Len()), time.Now(), ""
	for i := range records {
		r := &records[i]
		r.Topic, r.Partition, r.Timestamp = b.Topic, b.partition, now
		if !dtype.IsNullString(topics[i]) {
			if topics[i] != lastTopic {
				lastTopic = strings.Clone(topics[i])
			}
			r.Topic = lastTopic
		}
		if partitions[i] != dtype.NullInt {
			r.Partition = partitions[i]
		}
		if times[i] != dtype.NullLong {
			r.Timestamp = time.Unix(0, times[i])
		}
		if r.Topic == "" || partitions[i] < 0 && partitions[i] != dtype.NullInt {
			s.Fail(fault.Input("a row has no topic, or a negative partition"))
		}
	}
	return records
}

// encode gives set the payload of each row that has one. Payloads share blocks of memory.
func encode(s *vec.Scratch, e *codec.Encoder, columns []column.Column, keys rowset.Keys, when column.When, set func(row int, payload []byte)) {
	if e == nil {
		return
	}
	vectors := column.ReadAll(s, columns, keys, when)
	for i, v := range vectors {
		vectors[i] = v.Flat(s)
	}
	write, free := e.Bind(s, vectors), []byte{}
	for row := 0; row < keys.Len() && s.Err() == nil; row++ {
		payload, err := write(free, row)
		if err == nil {
			set(row, slices.Clip(payload))
			if free = payload[len(payload):]; cap(free) < len(payload) {
				free = make([]byte, 0, min((keys.Len()-row-1)*len(payload), 64<<10))
			}
		} else if !errors.Is(err, codec.ErrNull) {
			s.Fail(err)
		}
	}
}
