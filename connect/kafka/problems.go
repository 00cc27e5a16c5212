package kafka

import (
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/graph"
	"deephavengo/engine/ops/source"
)

const (
	excerptBytes = 256
	warnEvery    = 10 * time.Second
	// mostHeldProblems may be reported before the consumer waits for the graph to take them.
	mostHeldProblems = 50_000
)

// problem is a record that gave no row. For records that never arrived, it says where they start.
type problem struct {
	record *kgo.Record
	cause  error
}

// problemLayout is the columns of the error log.
func problemLayout(topic string, causes map[*kgo.Record]error) *layout {
	l := new(layout)
	addFact(l, "Topic", dtype.String, func(*kgo.Record) string { return topic })
	addFact(l, "KafkaPartition", dtype.Int, func(r *kgo.Record) int32 { return r.Partition })
	addFact(l, "KafkaOffset", dtype.Long, func(r *kgo.Record) int64 { return r.Offset })
	addFact(l, "KafkaTimestamp", dtype.Instant, timestampOf)
	addFact(l, "Error", dtype.String, func(r *kgo.Record) string { return strings.ToValidUTF8(causes[r].Error(), "\uFFFD") })
	addFact(l, "Key", dtype.String, func(r *kgo.Record) string { return excerpt(r.Key) })
	addFact(l, "Value", dtype.String, func(r *kgo.Record) string { return excerpt(r.Value) })
	return l
}

// NewErrorLog returns the publisher to which consumers report records that gave no row.
func NewErrorLog(g *graph.Graph) (*source.Publisher, error) {
	l := problemLayout("", nil)
	log, err := source.NewPublisher(g, "kafka errors", l.Names, l.Types)
	if err == nil {
		log.Table.Node().Observe() // so that it holds no rows back
	}
	return log, err
}

// report adds a row to the error log for each problem.
func (c *Consumer) report(ctx *exec.Context, problems []problem) error {
	if len(problems) == 0 {
		return nil
	}
	first := problems[0]
	c.warn(fmt.Sprintf("partition %d, offset %d gave no row: %v. error_table() lists all such records",
		first.record.Partition, first.record.Offset, first.cause))
	records, causes := make([]*kgo.Record, len(problems)), make(map[*kgo.Record]error, len(problems))
	for i, p := range problems {
		records[i], causes[p.record] = p.record, p.cause
	}
	rows, _, err := problemLayout(c.topic, causes).decode(ctx, records)
	if err != nil {
		return err
	}
	defer rows.Release()
	if err := c.errors.Add(ctx, rows); err != nil {
		return err
	}
	if c.reported += len(problems); c.reported < mostHeldProblems {
		return nil
	}
	c.reported = 0
	return c.errors.Table.Node().Graph().Flush(ctx)
}

func excerpt(payload []byte) string {
	if payload == nil {
		return dtype.NullString
	}
	return strings.ToValidUTF8(string(payload[:min(len(payload), excerptBytes)]), "\uFFFD")
}

func (c *Consumer) warn(message string) {
	if time.Since(c.warnedAt) >= warnEvery {
		c.warnedAt = time.Now()
		slog.Warn("Kafka topic " + c.topic + ": " + message)
	}
}
