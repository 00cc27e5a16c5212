package kafkaqueue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"deephavengo/engine/waits"
	"deephavengo/queue"
)

// Join waits until the group, with all its members, has committed every event that the topic has now. It returns
// queue.ErrHeld if a key of this member is parked.
func (m *Member) Join(ctx context.Context) error {
	admin := kadm.NewClient(m.client.Client)
	var starts, ends map[int32]int64
	for ; ; waits.Sleep(ctx, 10*time.Millisecond) {
		if err := cmp.Or(context.Cause(m.running), ctx.Err()); err != nil {
			return err
		}
		for key, cause := range m.Parked() {
			return fmt.Errorf("%w: the key %q is parked, and failed with %w", queue.ErrHeld, key, cause)
		}
		var committed kadm.OffsetResponses
		err := m.client.Ask(ctx, func(ctx context.Context) (err error) {
			if ends == nil {
				if starts, err = offsets(ctx, m.Topic, admin.ListStartOffsets); err == nil {
					ends, err = offsets(ctx, m.Topic, admin.ListEndOffsets)
				}
			}
			if err == nil {
				if committed, err = admin.FetchOffsets(ctx, m.Group); kerr.IsRetriable(err) || errors.Is(err, kerr.GroupIDNotFound) {
					return nil
				}
			}
			return err
		})
		if err != nil {
			return cmp.Or(context.Cause(m.running), err)
		}
		done := true
		for partition, end := range ends {
			reached, found := committed.Lookup(m.Topic, partition)
			if !found || reached.At < 0 {
				reached.At = starts[partition]
			}
			done = done && reached.At >= end
		}
		if done {
			return nil
		}
	}
}

// Parked returns this member's parked keys, each with its last error. A key's next owner tries it afresh.
func (m *Member) Parked() map[string]error {
	parked := map[string]error{}
	for _, status := range m.queue.Backlog() {
		if status.Status == "parked" {
			parked[status.Key.key] = status.Err
		}
	}
	return parked
}

// Resume gives a parked key of this member all its attempts again.
func (m *Member) Resume(key string) {
	for _, status := range m.queue.Backlog() {
		if status.Key.key == key {
			m.queue.Resume(status.Key)
		}
	}
}
