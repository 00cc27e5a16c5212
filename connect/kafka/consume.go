package kafka

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/ops/source"
)

// mostBatchBytes limits one batch of records after decompression.
const mostBatchBytes = 256 << 20

// Consume describes a consumer.
type Consume struct {
	Config map[string]string `json:"config"`
	Topic  string            `json:"topic"`
	// Partitions is nil for all, those that are added later among them.
	Partitions []int32         `json:"partitions"`
	Offsets    map[int32]int64 `json:"offsets"`
	Key        Spec            `json:"key"`
	Value      Spec            `json:"value"`
	// PartitionColumn, if set, names a first column with the partition, whatever the properties say.
	PartitionColumn string `json:"partition_column"`
}

// Consumer feeds a blink table from a topic. It does not hold the table, and ends with it.
type Consumer struct {
	// Rows has the blink table, and Partitions a table with a row for each partition. The maker releases both.
	Rows       *source.Publisher
	Partitions *source.Writer

	*Connection
	layout                        *layout
	errors                        *source.Publisher
	topic, group                  string
	readCommitted, commits, grows bool
	commitEvery, discoverEvery    time.Duration
	tableEnded                    context.Context
	taker                         Taker

	// next is how far the consumer has read, shown how far the graph has, and committed how far the group knows.
	next, shown, committed positions
	queued                 []delivery
	// held is about the bytes of the queued deliveries.
	held     int
	added    int64
	reported int
	warnedAt time.Time
}

// NewConsumer connects and finds the starting offsets. It reads nothing until Run, which must be called.
func NewConsumer(ctx *exec.Context, g *graph.Graph, spec Consume, errorLog *source.Publisher) (_ *Consumer, err error) {
	if spec.Key.Kind == "ignore" && spec.Value.Kind == "ignore" {
		return nil, fault.Input("key_spec and value_spec cannot both be KeyValueSpec.IGNORE")
	}
	if spec.Partitions != nil && len(spec.Partitions) == 0 {
		return nil, fault.Input("partitions is empty; pass None for all")
	}
	p := newProperties(spec.Config)
	c := &Consumer{
		errors: errorLog, topic: spec.Topic, group: p.text("group.id", ""), grows: spec.Partitions == nil, next: positions{},
		readCommitted: p.choice("isolation.level", "read_uncommitted", "read_committed") == "read_committed",
		commitEvery:   max(p.millis("auto.commit.interval.ms", 5000), 10*time.Millisecond),
		discoverEvery: max(p.millis("metadata.max.age.ms", 30_000), 10*time.Millisecond),
	}
	c.commits = p.flag("enable.auto.commit", true) && c.group != ""
	create, reset := p.flag("allow.auto.create.topics", true), p.choice("auto.offset.reset", "latest", "earliest", "none")
	if c.layout, err = newLayout(ctx, p, spec); err != nil {
		return nil, err
	}
	if c.Connection, err = connect(p, c.fetchOptions(p)...); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			go c.Close()
		}
	}()
	err = c.ask(ctx, func(ctx context.Context) (err error) {
		c.shown, err = c.locate(ctx, spec, create, reset)
		return err
	})
	if err != nil {
		return nil, err
	}
	if c.Rows, err = source.NewPublisher(g, "kafka "+c.topic, c.layout.Names, c.layout.Types); err != nil {
		return nil, err
	}
	if c.Partitions, err = source.NewWriter(g, []string{"Partition"}, []*dtype.Type{dtype.Int}); err != nil {
		c.Rows.Table.Release()
		return nil, err
	}
	ended, end := context.WithCancel(context.Background())
	c.tableEnded = ended
	c.Rows.OnShutdown(end)
	c.assign(c.shown)
	return c, nil
}

func (c *Consumer) fetchOptions(p *properties) []kgo.Opt {
	isolation := kgo.ReadUncommitted()
	if c.readCommitted {
		isolation = kgo.ReadCommitted()
	}
	return []kgo.Opt{
		kgo.FetchIsolationLevel(isolation), kgo.MaxDecompressBatchBytes(mostBatchBytes), kgo.Rack(p.text("client.rack", "")),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.FetchMinBytes(p.number("fetch.min.bytes", 1)), kgo.FetchMaxWait(p.millis("fetch.max.wait.ms", 500)),
		kgo.FetchMaxBytes(p.number("fetch.max.bytes", 8<<20)), kgo.FetchMaxPartitionBytes(p.number("max.partition.fetch.bytes", 2<<20)),
	}
}

func (c *Consumer) assign(starts positions) {
	offsets := map[int32]kgo.Offset{}
	for _, p := range slices.Sorted(maps.Keys(starts)) {
		c.next[p], offsets[p] = starts[p], kgo.NewOffset().At(starts[p])
		_, _ = c.Partitions.Write(p) // it fails only if its own table has, which then shows why
	}
	c.AddConsumePartitions(map[string]map[int32]kgo.Offset{c.topic: offsets})
}

// discover starts on partitions that were added to the topic, from their beginning.
func (c *Consumer) discover(ctx context.Context) {
	partitions, _ := c.partitionsOf(ctx, c.topic, false) // fetching reports what is wrong
	starts := positions{}
	for _, p := range partitions {
		if _, known := c.next[p]; !known {
			starts[p] = 0
		}
	}
	if len(starts) > 0 {
		c.assign(starts)
	}
}
