package kafkaqueue

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"deephavengo/engine/fault"
	"deephavengo/engine/waits"
)

// farewell bounds the last commit of a partition. Its next owner does again what that leaves undone.
const farewell = 5 * time.Second

// errLost ends a partition that another member may already have.
var errLost = errors.New("the partition was lost")

// owner keeps a partition running for as long as it is assigned.
type owner struct {
	stop context.CancelCauseFunc
	done chan struct{}
}

// joinGroup needs mu. The group's client only holds the membership: each partition fetches for itself.
func (m *Member) joinGroup() (err error) {
	on := func(change func(partitions []int32)) func(context.Context, *kgo.Client, map[string][]int32) {
		return func(_ context.Context, _ *kgo.Client, topics map[string][]int32) { change(topics[m.Topic]) }
	}
	m.group, err = m.newClient(
		kgo.ConsumerGroup(m.Group), kgo.ConsumeTopics(m.Topic), kgo.DisableAutoCommit(),
		kgo.SessionTimeout(m.SessionTimeout), kgo.HeartbeatInterval(min(m.SessionTimeout/10, time.Second)),
		kgo.RebalanceTimeout(max(m.SessionTimeout, time.Minute)),
		kgo.OnPartitionsAssigned(on(m.acquire)),
		kgo.OnPartitionsRevoked(on(func(partitions []int32) { m.release(partitions, nil) })),
		kgo.OnPartitionsLost(on(func(partitions []int32) { m.release(partitions, errLost) })),
	)
	if err != nil {
		return fault.Input("cannot join the group %s: %w", m.Group, err)
	}
	m.group.PauseFetchTopics(m.Topic)
	go m.lease.renew(m.running, m.group, m.Group, m.SessionTimeout)
	go m.watchGroup(m.group)
	return nil
}

func (m *Member) watchGroup(group *kgo.Client) {
	for m.running.Err() == nil {
		if err := group.PollFetches(m.running).Err(); err != nil && m.running.Err() == nil {
			m.complain(err)
		}
	}
}

// complain stops the member if trying again cannot help.
func (m *Member) complain(err error) {
	lasting := []error{
		fault.ErrInput, fault.ErrBug, kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed,
		kerr.TransactionalIDAuthorizationFailed, kerr.SaslAuthenticationFailed, kerr.InvalidSessionTimeout,
		kerr.InvalidTransactionTimeout, kerr.InconsistentGroupProtocol, kerr.MessageTooLarge, kerr.InvalidRecord,
		kerr.OffsetOutOfRange,
	}
	if slices.ContainsFunc(lasting, func(target error) bool { return errors.Is(err, target) }) {
		slog.Error("a Kafka queue has stopped", "topic", m.Topic, "cause", err)
		m.stop(fault.Input("the queue on %s has stopped: %w", m.Topic, err))
		go m.Close() //nolint:errcheck // the user's own call reports the cause
	} else {
		slog.Warn("a Kafka queue is trying again", "topic", m.Topic, "cause", err)
	}
}

func (m *Member) acquire(partitions []int32) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, number := range partitions {
		if m.running.Err() != nil || m.owned[number] != nil {
			continue
		}
		assigned, stop := context.WithCancelCause(m.running)
		o := &owner{stop, make(chan struct{})}
		m.owned[number] = o
		go func() {
			defer close(o.done)
			for m.lease.await(assigned) {
				if err := m.runPartition(assigned, number); assigned.Err() == nil {
					m.complain(err)
					waits.Sleep(assigned, 200*time.Millisecond)
				}
			}
		}()
	}
}

// release returns when none of the partitions' keys is running. They commit, unless the cause is errLost.
func (m *Member) release(partitions []int32, cause error) {
	var stopping sync.WaitGroup
	m.mu.Lock()
	for _, number := range partitions {
		if o := m.owned[number]; o != nil {
			o.stop(cause)
			stopping.Go(func() {
				<-o.done
				m.mu.Lock()
				defer m.mu.Unlock()
				if m.owned[number] == o {
					delete(m.owned, number)
				}
			})
		}
	}
	m.mu.Unlock()
	stopping.Wait()
}

// Partitions lists the partitions that this member has now.
func (m *Member) Partitions() []int32 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Sorted(maps.Keys(m.owned))
}
