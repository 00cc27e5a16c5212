// Package kafkaqueue spreads a virtual queue over processes. Kafka gives each member of a group some partitions of a
// topic, and a virtual queue runs their keys in parallel. A partition's states, progress and emitted records commit in
// one Kafka transaction, under an ID of the partition's own. Its next owner takes that ID before it reads the states,
// which aborts and fences the last owner. So each event takes effect once, and in order for its key.
package kafkaqueue

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"deephavengo/connect/kafka"
	"deephavengo/engine/fault"
	"deephavengo/queue"
)

// Options configure a member. Config, Topic and Group are needed.
type Options struct {
	// Config has the Kafka properties for connecting and for security.
	Config map[string]string `json:"config"`
	Topic  string            `json:"topic"`
	Group  string            `json:"group"`
	// SessionTimeout is how long a dead member keeps its keys (10 s). Brokers allow 6 s or more by default.
	SessionTimeout time.Duration `json:"session_timeout"`
	// DeadLetterTopic, if set, takes the events that have used up their attempts. By default their keys are parked.
	DeadLetterTopic string `json:"dead_letter_topic"`
	// Attempts and Backoff are those of queue.Retry.
	Attempts int           `json:"attempts"`
	Backoff  time.Duration `json:"backoff"`
}

// Member puts events into a topic, and after Consume handles its share of them. It is safe for concurrent use.
type Member struct {
	Options
	client *kafka.Connection
	topics topics
	queue  *queue.Queue[*entry, Event, newState]
	lease  lease
	reader stateReader
	// targets has the topics that handlers may emit to, since they are known to exist.
	targets sync.Map
	// running ends with Close, or with a failure that retrying cannot mend, which is its cause.
	running context.Context
	stop    context.CancelCauseFunc
	close   func() error

	mu    sync.Mutex
	group *kgo.Client
	owned map[int32]*owner
}

// Open connects to a topic that exists, and creates the group's topic of states if need be.
func Open(ctx context.Context, options Options) (*Member, error) {
	if options.Topic == "" || options.Group == "" {
		return nil, fault.Input("a queue on Kafka needs a topic and a group")
	}
	if options.SessionTimeout = cmp.Or(options.SessionTimeout, 10*time.Second); options.SessionTimeout < 100*time.Millisecond {
		return nil, fault.Input("the session timeout must be at least 0.1 s")
	}
	m := &Member{Options: options, owned: map[int32]*owner{}}
	var err error
	m.queue, err = queue.Open(queue.Options[*entry, Event, newState]{
		KeyCapacity: 8 << 10, OnCommit: m.onCommit, OnFailure: m.onFailure,
		Retry: queue.Retry{Attempts: options.Attempts, Backoff: options.Backoff, DeadLetter: options.DeadLetterTopic != ""},
	})
	if err != nil {
		return nil, err
	}
	if m.client, err = kafka.Dial(options.Config, kgo.ProducerLinger(0)); err != nil {
		return nil, err
	}
	if err := m.client.Ask(ctx, m.prepareTopics); err != nil {
		m.client.Close()
		return nil, err
	}
	m.running, m.stop = context.WithCancelCause(context.Background())
	m.close = sync.OnceValue(m.shutDown)
	return m, nil
}

// Put adds events, and returns when the brokers have them all. After an error some may be there.
func (m *Member) Put(ctx context.Context, items ...queue.Item[string, []byte]) error {
	if err := context.Cause(m.running); err != nil {
		return err
	}
	records := make([]*kgo.Record, len(items))
	for i, item := range items {
		records[i] = &kgo.Record{Topic: m.Topic, Key: []byte(item.Key), Value: item.Event}
	}
	return m.client.Ask(ctx, func(ctx context.Context) error {
		result := make(chan error, 1) // the client waits for records in flight whatever ctx says
		go func() { result <- m.client.ProduceSync(ctx, records...).FirstErr() }()
		select {
		case err := <-result:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

// Consume joins the group, and handles the keys that it is given on some workers: by default one for each core.
func (m *Member) Consume(workers int, handler Handler) (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := context.Cause(m.running); err != nil {
		return err
	}
	if err := m.queue.Consume(cmp.Or(workers, runtime.GOMAXPROCS(0)), m.adapt(handler)); err != nil {
		return err
	}
	return m.joinGroup()
}

// newClient connects as the member's own client does.
func (m *Member) newClient(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(slices.Concat(m.client.Opts(), options)...)
}

// Close finishes the running turns, commits them and leaves the group, whose other members take over at once.
func (m *Member) Close() error { return m.close() }

func (m *Member) shutDown() error {
	m.stop(queue.ErrClosed)
	m.mu.Lock()
	group := m.group
	m.mu.Unlock()
	m.release(m.Partitions(), nil)
	if group != nil {
		leaving, cancel := context.WithTimeout(context.Background(), farewell)
		_ = group.LeaveGroupContext(leaving) // else the session times out
		cancel()
		go group.Close()
	}
	m.reader.close()
	go m.client.Close()
	if err := context.Cause(m.running); !errors.Is(err, queue.ErrClosed) {
		return errors.Join(err, m.queue.Close())
	}
	return m.queue.Close()
}
