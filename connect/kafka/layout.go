package kafka

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"deephavengo/connect/kafka/codec"
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// decodeRows keeps a chunk's records, their bytes and their cells in the L2 cache.
const decodeRows = 1024

// layout is the columns of a consumer's table: facts about each record, then its key's, then its value's.
type layout struct {
	codec.Columns
	facts      []fact
	key, value *codec.Decoder
}

type fact func(s *vec.Scratch, records []*kgo.Record) vec.Vector

func addFact[T any](l *layout, name string, t *dtype.Type, of func(r *kgo.Record) T) {
	if name == "" {
		return
	}
	l.Names, l.Types = append(l.Names, name), append(l.Types, t)
	l.facts = append(l.facts, func(s *vec.Scratch, records []*kgo.Record) vec.Vector {
		values := vec.Take[T](s, len(records))
		for i, r := range records {
			values[i] = of(r)
		}
		return vec.Of(t, values)
	})
}

func newLayout(ctx *exec.Context, p *properties, spec Consume) (l *layout, err error) {
	l = new(layout)
	name := func(fact, fallback string) string { return p.text("deephaven."+fact+".column.name", fallback) }
	partitionOf := func(r *kgo.Record) int32 { return r.Partition }
	addFact(l, spec.PartitionColumn, dtype.Int, partitionOf)
	addFact(l, name("partition", "KafkaPartition"), dtype.Int, partitionOf)
	addFact(l, name("offset", "KafkaOffset"), dtype.Long, func(r *kgo.Record) int64 { return r.Offset })
	addFact(l, name("timestamp", "KafkaTimestamp"), dtype.Instant, timestampOf)
	addFact(l, name("receivetime", ""), dtype.Instant, func(*kgo.Record) int64 { return time.Now().UnixNano() })
	addFact(l, name("keybytes", ""), dtype.Int, func(r *kgo.Record) int32 { return sizeOf(r.Key) })
	addFact(l, name("valuebytes", ""), dtype.Int, func(r *kgo.Record) int32 { return sizeOf(r.Value) })
	schemas := newRegistry(p)
	if p.err != nil {
		return nil, p.err
	}
	if l.key, err = spec.Key.decoder(ctx, p, schemas, "key"); err != nil {
		return nil, err
	}
	if l.value, err = spec.Value.decoder(ctx, p, schemas, "value"); err != nil {
		return nil, err
	}
	for _, d := range []*codec.Decoder{l.key, l.value} {
		if d != nil {
			l.Names, l.Types = append(l.Names, d.Names...), append(l.Types, d.Types...)
		}
	}
	if len(l.Names) > codec.MostColumns {
		return nil, fault.Input("the specs make %d columns, and the limit is %d", len(l.Names), codec.MostColumns)
	}
	return l, table.CheckNames(l.Names...)
}

// timestampOf is null for a record without a time, or with one that an instant cannot hold.
func timestampOf(r *kgo.Record) int64 {
	if millis := r.Timestamp.UnixMilli(); millis != -1 && max(millis, -millis) <= math.MaxInt64/int64(time.Millisecond) {
		return millis * int64(time.Millisecond)
	}
	return dtype.NullLong
}

func sizeOf(payload []byte) int32 {
	if payload == nil {
		return dtype.NullInt
	}
	return int32(len(payload))
}

// decode returns a table of the good records, and why each other one is bad.
func (l *layout) decode(ctx *exec.Context, records []*kgo.Record) (*table.Table, []problem, error) {
	builders := make([]*column.Builder, len(l.Types))
	for i, t := range l.Types {
		b, err := column.NewBuilder(ctx, t, len(records))
		if err != nil {
			return nil, nil, err
		}
		defer b.Discard()
		builders[i] = b
	}
	causes := make([][]error, (len(records)+decodeRows-1)/decodeRows) // by chunk and row; nil for a chunk without any
	payloads := make([][][]byte, ctx.Workers)
	err := scan.Parallel(ctx.WithChunkRows(decodeRows), rowset.Run(0, len(records)), func(s *vec.Scratch, c scan.Chunk) error {
		if payloads[c.Worker] == nil {
			payloads[c.Worker] = make([][]byte, min(decodeRows, len(records)))
		}
		vectors := l.decodeChunk(s, records[c.Start:c.End()], payloads[c.Worker], &causes[c.Start/decodeRows])
		for i := 0; i < len(vectors) && s.Err() == nil; i++ {
			builders[i].Write(s, c.Worker, c.Start, vectors[i])
		}
		return nil
	})
	columns := make([]column.Column, len(builders))
	for i := 0; i < len(builders) && err == nil; i++ {
		var packed *column.Packed
		if packed, err = builders[i].Finish(ctx); err == nil {
			columns[i] = packed
		}
	}
	if err != nil {
		mem.ReleaseAll(columns)
		return nil, nil, err
	}
	all := table.Flat(len(records), l.Names, columns, table.Describe("kafka"))
	if !slices.ContainsFunc(causes, func(chunk []error) bool { return chunk != nil }) {
		return all, nil, nil
	}
	defer all.Release()
	var good []int64
	var bad []problem
	for i, r := range records {
		if chunk := causes[i/decodeRows]; chunk != nil && chunk[i%decodeRows] != nil {
			bad = append(bad, problem{r, chunk[i%decodeRows]})
		} else {
			good = append(good, int64(i))
		}
	}
	kept, err := all.Copy(ctx, rowset.Sorted(good), column.Current)
	return kept, bad, err
}

func (l *layout) decodeChunk(s *vec.Scratch, records []*kgo.Record, payloads [][]byte, causes *[]error) []vec.Vector {
	vectors := make([]vec.Vector, 0, len(l.Types))
	for _, of := range l.facts {
		vectors = append(vectors, of(s, records))
	}
	decode := func(d *codec.Decoder, part string) {
		vectors = append(vectors, d.Decode(s, payloads[:len(records)], func(row int, cause error) {
			if *causes == nil {
				*causes = make([]error, len(records))
			}
			if (*causes)[row] == nil {
				(*causes)[row] = fmt.Errorf("%s: %w", part, cause)
			}
		})...)
	}
	if l.key != nil {
		for i, r := range records {
			payloads[i] = r.Key
		}
		decode(l.key, "key")
	}
	if l.value != nil {
		for i, r := range records {
			payloads[i] = r.Value
		}
		decode(l.value, "value")
	}
	return vectors
}
