package kafka

import (
	"context"
	"log/slog"
	"math"
	"sync"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kgo"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/engine/waits"
)

// mostUnsentRecords may wait for the broker before the graph does.
const mostUnsentRecords = 256 << 10

// Produce describes a producer.
type Produce struct {
	Config          map[string]string `json:"config"`
	Topic           string            `json:"topic"`
	Partition       *int32            `json:"partition"`
	Key             Spec              `json:"key"`
	Value           Spec              `json:"value"`
	TopicColumn     string            `json:"topic_col"`
	PartitionColumn string            `json:"partition_col"`
	TimestampColumn string            `json:"timestamp_col"`
}

// Producer sends a table's rows and their changes to Kafka. After its first failure it sends nothing more.
type Producer struct {
	*Connection
	recipe      *recipe
	bufferBytes int64
	graph       *graph.Graph
	unlisten    func()
	failure     atomic.Pointer[error]
	// attended is set while a caller waits who will be told of a failure.
	attended atomic.Bool
	closing  sync.Once
}

// NewProducer checks the specs against the columns of a table, and connects. Call Start, and Stop at the end.
func NewProducer(ctx *exec.Context, like *table.Table, spec Produce) (*Producer, error) {
	settings := newProperties(spec.Config)
	p := &Producer{bufferBytes: int64(settings.number("buffer.memory", 32<<20)), unlisten: func() {}}
	var err error
	if p.recipe, err = newRecipe(ctx, like, spec, settings); err != nil {
		return nil, err
	}
	if p.Connection, err = connect(settings, produceOptions(settings)...); err != nil {
		return nil, err
	}
	err = p.ask(ctx, func(ctx context.Context) error {
		if spec.Topic == "" {
			return p.Ping(ctx)
		}
		_, err := p.partitionsOf(ctx, spec.Topic, true)
		return err
	})
	if err != nil {
		go p.Close()
		return nil, err
	}
	return p, nil
}

func produceOptions(p *properties) []kgo.Opt {
	acks := p.choice("acks", "all", "-1", "1", "0")
	options := []kgo.Opt{
		kgo.AllowAutoTopicCreation(), kgo.RecordPartitioner(partitioner{}), kgo.MaxBufferedRecords(math.MaxInt32),
		kgo.ProducerLinger(p.millis("linger.ms", 0)), kgo.ProducerBatchMaxBytes(p.number("max.request.size", 1_000_000)),
		kgo.RecordDeliveryTimeout(p.millis("delivery.timeout.ms", 120_000)), kgo.UnknownTopicRetries(20),
		kgo.ProducerBatchCompression(map[string]kgo.CompressionCodec{
			"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(),
			"lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
		}[p.choice("compression.type", "none", "gzip", "snappy", "lz4", "zstd")]),
	}
	weaker, isWeaker := map[string]kgo.Acks{"1": kgo.LeaderAck(), "0": kgo.NoAck()}[acks]
	if isWeaker {
		options = append(options, kgo.RequiredAcks(weaker))
	}
	if p.flag("enable.idempotence", !isWeaker) {
		return append(options, kgo.AllowIdempotentProduceCancellation())
	}
	return append(options, kgo.DisableIdempotentWrite())
}

// KeyColumns names the columns of which keys are made.
func (p *Producer) KeyColumns() []string {
	if p.recipe.key == nil {
		return nil
	}
	return p.recipe.key.Names
}

// Start follows a table that has the producer's columns. It returns when the broker has the rows of now, if those
// are to be sent. On failure the producer is stopped.
func (p *Producer) Start(ctx *exec.Context, t *table.Table, initial bool) error {
	p.attended.Store(true)
	err := p.follow(ctx, t, initial)
	if err == nil {
		err = p.flush(ctx)
	}
	if err != nil {
		p.close()
		return err
	}
	p.attended.Store(false)
	return nil
}

func (p *Producer) follow(ctx *exec.Context, t *table.Table, initial bool) error {
	if !initial && !t.Live() {
		return fault.Input("publish_initial=False needs a live table")
	}
	leave, err := table.Enter(ctx, t)
	if err != nil {
		return err
	}
	defer leave()
	source, err := p.recipe.bind(t)
	if err == nil && initial {
		var rows rowset.Sequence
		if rows, err = t.InOrder(ctx); err == nil {
			err = p.send(ctx, source, rows, current)
		}
	}
	if err == nil && t.Live() {
		p.graph = t.Node().Graph()
		p.unlisten = table.Listen(table.Listener{
			Label: "kafka produce",
			OnUpdate: func(ctx *exec.Context) error {
				p.fail(p.sendChanges(ctx, t, source))
				return nil
			},
			OnError: func(_ *exec.Context, err error) { p.fail(err) },
		}, t)
	}
	return err
}

func (p *Producer) sendChanges(ctx *exec.Context, t *table.Table, source *boundRecipe) error {
	d := t.Delta()
	if p.recipe.key != nil && !t.Blink {
		if err := p.send(ctx, source, d.Removed, removed); err != nil {
			return err
		}
		if err := p.send(ctx, source, d.ModifiedIn(source.keyColumns), rekeyed); err != nil {
			return err
		}
	}
	rows, err := t.Arranged(ctx, rowset.Union(d.Added, d.ModifiedIn(source.allColumns)))
	if err != nil {
		return err
	}
	return p.send(ctx, source, rows, current)
}

// send encodes a few chunks at a time on all workers, and hands their records over in order.
func (p *Producer) send(ctx *exec.Context, source *boundRecipe, rows rowset.Sequence, what change) error {
	promise := func(_ *kgo.Record, err error) { p.fail(p.explain(err)) }
	for lo, step := 0, 2*ctx.Workers*ctx.ChunkRows; lo < rows.Len() && p.err() == nil; lo += step {
		chunks, err := source.records(ctx, rowset.Stretch(rows, lo, min(lo+step, rows.Len())), what)
		if err != nil {
			return err
		}
		for _, records := range chunks {
			for i := 0; i < len(records) && p.err() == nil; i++ {
				p.Produce(context.Background(), &records[i], promise)
			}
		}
		if p.BufferedProduceBytes() > p.bufferBytes || p.BufferedProduceRecords() > mostUnsentRecords {
			if err := p.flush(ctx); err != nil {
				return err
			}
		}
	}
	return p.err()
}

func (p *Producer) fail(err error) {
	if err == nil {
		return
	}
	if cause := err; p.failure.CompareAndSwap(nil, &cause) && !p.attended.Load() {
		slog.Error("a Kafka producer failed, and sends nothing more", "cause", err)
	}
}

func (p *Producer) err() error {
	if failure := p.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

func (p *Producer) flush(ctx *exec.Context) error {
	if err := waits.Abandon(ctx, p.Flush); err != nil {
		return err
	}
	return p.err()
}

// Stop waits until the broker has every change that was written before the call, disconnects, and returns the
// producer's first failure.
func (p *Producer) Stop(ctx *exec.Context) error {
	defer p.close()
	p.attended.Store(true)
	if p.graph != nil {
		if err := p.graph.Flush(ctx); err != nil {
			return err
		}
	}
	p.unlisten()
	return p.flush(ctx)
}

func (p *Producer) close() {
	p.closing.Do(func() {
		p.unlisten()
		go p.Close()
	})
}

// partitioner obeys a record's own partition, and otherwise chooses as the Java client does.
type partitioner struct{ kgo.TopicPartitioner }

func (partitioner) ForTopic(topic string) kgo.TopicPartitioner {
	return partitioner{kgo.UniformBytesPartitioner(64<<10, false, true, nil).ForTopic(topic)}
}

func (p partitioner) RequiresConsistency(r *kgo.Record) bool {
	return r.Partition != anyPartition || p.TopicPartitioner.RequiresConsistency(r)
}

func (p partitioner) PartitionByBackup(r *kgo.Record, n int, backup kgo.TopicBackupIter) int {
	if r.Partition != anyPartition {
		return int(r.Partition)
	}
	return p.TopicPartitioner.(kgo.TopicBackupPartitioner).PartitionByBackup(r, n, backup)
}
