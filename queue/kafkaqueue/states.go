package kafkaqueue

import (
	"context"
	"encoding/binary"
	"sync"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"deephavengo/engine/fault"
)

// The format of the topic of states is in docs/queues-on-kafka.md.
const (
	formatVersion         = 1
	keyTag, progressTag   = "k", "p"
	versionAndOffsetBytes = 9
)

// stored is a record of the topic of states: a key's state, or the partition's progress.
type stored struct {
	key, state          string
	offset              int64
	isProgress, deleted bool
}

func (s stored) record(t *topics, partition int32) *kgo.Record {
	r := &kgo.Record{Topic: t.states, Partition: partition, Key: []byte(keyTag + s.key)}
	if s.isProgress {
		r.Key, s.state = []byte(progressTag), string(t.id[:])
	}
	if !s.deleted {
		r.Value = append(make([]byte, 0, versionAndOffsetBytes+len(s.state)), formatVersion)
		r.Value = append(binary.BigEndian.AppendUint64(r.Value, uint64(s.offset)), s.state...)
	}
	return r
}

func parseStored(t *topics, r *kgo.Record) (stored, error) {
	isKey, isProgress := len(r.Key) > 0 && string(r.Key[:1]) == keyTag, string(r.Key) == progressTag
	switch {
	case isKey && r.Value == nil:
		return stored{key: string(r.Key[1:]), deleted: true}, nil
	case len(r.Value) > 0 && r.Value[0] != formatVersion:
		return stored{}, fault.Input("%s has a record of version %d, and this release reads up to %d", t.states, r.Value[0], formatVersion)
	case !isKey && !isProgress || len(r.Value) < versionAndOffsetBytes:
		return stored{}, fault.Input("%s has a record that no queue wrote, at offset %d of partition %d", t.states, r.Offset, r.Partition)
	}
	s := stored{
		key: string(r.Key[1:]), isProgress: isProgress,
		offset: int64(binary.BigEndian.Uint64(r.Value[1:])), state: string(r.Value[versionAndOffsetBytes:]),
	}
	if isProgress && s.state != string(t.id[:]) {
		return s, fault.Input("%s has the states of another topic, or of one that was deleted; delete it, or use a new group", t.states)
	}
	return s, nil
}

// readStates reads on until each partition's next offset has reached its end.
func (m *Member) readStates(ctx context.Context, client *kgo.Client, next, ends map[int32]int64, visit func(stored)) error {
	for partition, end := range ends {
		for next[partition] < end {
			fetches := client.PollFetches(ctx)
			for r := range fetches.RecordsAll() {
				if next[r.Partition] = r.Offset + 1; r.Attrs.IsControl() {
					continue
				}
				s, err := parseStored(&m.topics, r)
				if err != nil {
					return err
				}
				visit(s)
			}
			if err := fetches.Err(); err != nil {
				return err
			}
		}
	}
	return nil
}

// stateReader follows all of the topic of states, from the first time that one is asked for.
type stateReader struct {
	mu     sync.Mutex
	client *kgo.Client
	next   map[int32]int64
	states map[string]string
}

// State returns the committed state of a key, whichever member has it. From the first call on, this member keeps a copy
// of all the group's states.
func (m *Member) State(ctx context.Context, key string) (state string, err error) {
	r := &m.reader
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := context.Cause(m.running); err != nil {
		return "", err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(m.running, cancel)()
	if r.client == nil {
		r.next, r.states = map[int32]int64{}, map[string]string{}
		if r.client, err = m.newClient(append(readCommitted(), kgo.ConsumeTopics(m.topics.states), kgo.ConsumeStartOffset(kgo.NewOffset().AtStart()))...); err != nil {
			return "", err
		}
	}
	err = m.client.Ask(ctx, func(ctx context.Context) error {
		ends, err := offsets(ctx, m.topics.states, kadm.NewClient(m.client.Client).ListEndOffsets)
		if err != nil {
			return err
		}
		return m.readStates(ctx, r.client, r.next, ends, func(s stored) {
			if !s.isProgress && s.state == "" {
				delete(r.states, s.key)
			} else if !s.isProgress {
				r.states[s.key] = s.state
			}
		})
	})
	if err != nil {
		go r.client.Close()
		r.client = nil
		return "", err
	}
	return r.states[key], nil
}

func (r *stateReader) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.client != nil {
		go r.client.Close()
	}
}
