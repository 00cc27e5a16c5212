package dis

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"deephavengo/connect/kafka"
	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/graph"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
	"deephavengo/routing/block"
	"deephavengo/routing/config"
	"deephavengo/routing/link"
	"deephavengo/routing/schema"
	"deephavengo/routing/store"
)

const partitionColumn, offsetColumn, timeColumn = "KafkaPartition", "KafkaOffset", "KafkaTimestamp"

// topicOptions is a source's `options`.
type topicOptions struct {
	// Format is json or avro, whose Schema is JSON or a subject of the registry.
	Format string `json:"format"`
	Schema string `json:"schema"`
	// Fields has the field of each column that has another name than it.
	Fields   map[string]string `json:"fields"`
	TimeZone string            `json:"timeZone"`
}

// topic makes a location of each Kafka partition and day. A record's day is the latest of its own and those before it,
// so the rows depend on the topic alone, and several servers may ingest it.
type topic struct {
	*config.KafkaSource
	server  *Server
	life    context.Context
	zone    *time.Location
	columns []block.Column
	feeds   map[int32]*feed
	// writers has the open writer of each Kafka partition, for watch.
	writers sync.Map
	// An earlier failure stays in the health while proving is set, which is until the first batch is stored.
	proving atomic.Bool
	proved  bool
}

// feed is where a Kafka partition's records go now.
type feed struct {
	day    string
	writer *link.Writer
	// next is the first offset that is not stored.
	next int64
}

func (t *topic) ingest(ctx context.Context) (err error) {
	defer fault.Recover(&err)
	var stop context.CancelCauseFunc
	t.life, stop = context.WithCancelCause(ctx)
	defer stop(nil)
	spec, err := t.describe()
	if err != nil {
		return err
	}
	spec.Offsets = t.storedOffsets()
	consumer, err := kafka.NewConsumer(exec.From(t.life), graph.New(), spec, nil)
	if err != nil {
		return err
	}
	defer func() {
		consumer.Rows.Table.Release()
		consumer.Partitions.Table.Release()
		for _, f := range t.feeds {
			if f.writer != nil {
				f.writer.Close()
			}
		}
	}()
	var watching sync.WaitGroup
	defer watching.Wait()
	defer stop(nil)
	watching.Go(func() { t.watch(consumer, stop) })
	err = consumer.Divert(t.life, t.take)
	return cmp.Or(context.Cause(t.life), err)
}

func (t *topic) describe() (spec kafka.Consume, err error) {
	var options topicOptions
	encoded, _ := json.Marshal(t.Options)
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&options); err != nil || !slices.Contains([]string{"", "json", "avro"}, options.Format) {
		return spec, fault.Input("the options are format (json or avro), schema, fields and timeZone: %s", encoded)
	}
	if t.zone, err = chrono.ParseZone(cmp.Or(options.TimeZone, "UTC")); err != nil {
		return spec, err
	}
	defined, err := schema.Get(t.life, t.server.network.Source, t.Namespace, t.Table)
	if err != nil {
		return spec, err
	}
	t.columns = defined.Columns
	value := kafka.Spec{Kind: cmp.Or(options.Format, "json"), Schema: options.Schema, Mapping: map[string]string{}}
	for _, c := range t.columns {
		if field := cmp.Or(options.Fields[c.Name], c.Name); c.Name != partitionColumn && c.Name != offsetColumn && c.Name != timeColumn {
			value.Columns, value.Types, value.Fields = append(value.Columns, c.Name), append(value.Types, c.Type.Name), append(value.Fields, field)
			value.Mapping[field], value.MappedOnly = c.Name, true
		}
	}
	properties := map[string]string{
		"allow.auto.create.topics": "false", "isolation.level": "read_committed", "default.api.timeout.ms": fmt.Sprint(topicPatience.Milliseconds()),
	}
	maps.Copy(properties, t.Properties)
	maps.Copy(properties, map[string]string{
		"deephaven.partition.column.name": partitionColumn, "deephaven.offset.column.name": offsetColumn, "deephaven.timestamp.column.name": timeColumn,
	})
	return kafka.Consume{Config: properties, Topic: t.Topic, Key: kafka.Spec{Kind: "ignore"}, Value: value}, nil
}

// prefix starts the internal partitions, which end with the Kafka partition.
func (t *topic) prefix() string {
	return fmt.Sprintf("kafka-%.32s-%08x-", t.Topic, crc32.ChecksumIEEE([]byte(t.Topic)))
}

// storedOffsets finds the furthest checkpoint of each Kafka partition, at any server that is up.
func (t *topic) storedOffsets() map[int32]int64 {
	offsets := map[int32]int64{kafka.OtherPartitions: kafka.SeekToBeginning}
	for _, server := range t.server.network.Source.Current().ImportServers {
		ctx, cancel := context.WithTimeout(t.life, 2*time.Second)
		statuses, _ := link.List(ctx, t.server.network.Server(server.Name), t.Namespace, t.Table)
		cancel()
		for _, status := range statuses {
			number, ours := strings.CutPrefix(status.Internal, t.prefix())
			partition, err := strconv.ParseInt(number, 10, 32)
			if status.State >= store.Closed { // a copy that was down during the merge may have had more
				status.Progress = status.Final.Progress
			}
			if next := offsetOf(status.Source); ours && err == nil && next > offsets[int32(partition)] {
				offsets[int32(partition)], t.feeds[int32(partition)] = next, &feed{day: status.Partition, next: next}
			}
		}
	}
	return offsets
}

func offsetOf(source []byte) int64 {
	offset, _ := strconv.ParseInt(string(source), 10, 64)
	return offset
}

// take stores a batch, each stretch of one Kafka partition and day by itself.
func (t *topic) take(ctx *exec.Context, rows *table.Table, skipped []error) error {
	if len(skipped) > 0 {
		t.server.network.Log.Warn("Kafka records gave no row", "topic", t.Topic, "count", len(skipped), "first", skipped[0])
	}
	partitions, offsets, times := valuesOf[int32](rows, partitionColumn), valuesOf[int64](rows, offsetColumn), valuesOf[int64](rows, timeColumn)
	t.proving.Store(!t.proved)
	defer func() { t.proving.Store(!t.proved) }()
	var hi int
	for lo := 0; lo < len(offsets); lo = hi {
		at := time.Unix(0, max(times[lo], 0)).In(t.zone)
		f, err := t.feedFor(partitions[lo], at.Format(time.DateOnly))
		if err != nil {
			return err
		}
		midnight := time.Date(at.Year(), at.Month(), at.Day()+1, 0, 0, 0, 0, t.zone).UnixNano()
		for hi = lo + 1; hi < len(offsets) && partitions[hi] == partitions[lo] && times[hi] < midnight; {
			hi++
		}
		stored, _ := slices.BinarySearch(offsets[lo:hi], f.next)
		if err := t.append(ctx, f, rows, lo+stored, offsets[lo+stored:hi]); err != nil {
			return err
		}
	}
	for _, f := range t.feeds {
		if !t.proved && f.writer != nil {
			if err := f.writer.Flush(t.life); err != nil {
				return err
			}
		}
	}
	t.proved = true
	return nil
}

func valuesOf[T any](rows *table.Table, name string) []T {
	at, _ := rows.Lookup(name)
	return vec.Values[T](rows.Columns[at].(*column.Packed).Vector())
}

func (t *topic) feedFor(partition int32, day string) (f *feed, err error) {
	if f = cmp.Or(t.feeds[partition], new(feed)); f.writer != nil {
		if day <= f.day {
			return f, nil
		}
		if err := f.writer.Flush(t.life); err != nil {
			return nil, err
		}
		t.writers.Delete(partition)
		f.writer.Close()
	}
	if t.feeds[partition] = f; day > f.day {
		*f = feed{day: day}
	}
	l := store.Location{Namespace: t.Namespace, Table: t.Table, Partition: f.day, Internal: t.prefix() + strconv.Itoa(int(partition))}
	limited, cancel := context.WithTimeout(t.life, topicPatience)
	defer cancel()
	if f.writer, err = t.server.network.OpenWriter(limited, l, link.WriterOptions{Patience: topicPatience}); err != nil {
		return nil, fault.Input("no import server takes the rows of %v: %w", l, err)
	}
	stored := offsetOf(f.writer.Resume())
	if stored < f.next { // going on would give later records the places of earlier ones
		return nil, fault.Input("the import server that had most of %v has gone", l)
	}
	f.next = stored
	t.writers.Store(partition, f.writer)
	return f, nil
}

// append sends the rows from first on, which have those offsets.
func (t *topic) append(ctx *exec.Context, f *feed, rows *table.Table, first int, offsets []int64) error {
	positions, err := rows.Find(block.Names(t.columns)...)
	if err != nil {
		return err
	}
	shape := table.Shape{Rows: rowset.Run(int64(first), len(offsets)), Names: block.Names(t.columns), Columns: rows.At(positions)}
	for _, c := range shape.Columns {
		c.Retain()
	}
	stretch := table.Static(shape, new(table.Plan))
	defer stretch.Release()
	return block.Encode(ctx, stretch, func(b block.Block) error {
		f.next, offsets = offsets[b.Rows()-1]+1, offsets[b.Rows():]
		return f.writer.Append(t.life, b, strconv.AppendInt(nil, f.next, 10))
	})
}
