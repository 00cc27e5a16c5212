package kafkaqueue

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"deephavengo/engine/waits"
)

const leaseRetry = 20 * time.Millisecond

// lease is the time for which the group cannot have given this member's partitions away. Fencing stops a member that
// was paused or cut off from committing; the lease also stops it from starting handlers.
type lease struct{ until atomic.Pointer[time.Time] }

func (l *lease) holds() bool {
	until := l.until.Load()
	return until != nil && time.Now().Before(*until)
}

// await reports whether the lease holds while ctx is running.
func (l *lease) await(ctx context.Context) bool {
	for ctx.Err() == nil {
		if l.holds() {
			return ctx.Err() == nil
		}
		waits.Sleep(ctx, leaseRetry)
	}
	return false
}

// renew sends heartbeats of its own, because the client does not tell when the coordinator last accepted one of its.
func (l *lease) renew(ctx context.Context, client *kgo.Client, group string, session time.Duration) {
	for delay := leaseRetry; waits.Sleep(ctx, delay); {
		request, sent := kmsg.NewPtrHeartbeatRequest(), time.Now()
		request.Group, delay = group, leaseRetry
		if request.MemberID, request.Generation = client.GroupMetadata(); request.MemberID == "" {
			continue
		}
		response, err := request.RequestWith(ctx, client)
		if err == nil {
			err = kerr.ErrorForCode(response.ErrorCode)
		}
		if err == nil || errors.Is(err, kerr.RebalanceInProgress) {
			l.until.Store(new(sent.Add(session * 3 / 4)))
			delay = session / 8
		}
	}
}
