package graph

import (
	"time"

	"deephavengo/engine/exec"
)

// MarkSeen records that the context's reader, which holds the lock, has looked at the node as it is now.
func (n *Node) MarkSeen(ctx *exec.Context) { n.markSeen(ctx.Reader, n.graph.Cycles()) }

func (n *Node) markSeen(reader, cycle uint64) {
	n.seenLock.Lock()
	defer n.seenLock.Unlock()
	if n.seen == nil {
		n.seen = map[uint64]uint64{}
	}
	n.seen[reader] = cycle
}

// AwaitChange blocks until the node has changed since the context's reader last saw it or waited for it. It reports
// false once the timeout has passed, unless that is negative.
func (n *Node) AwaitChange(ctx *exec.Context, timeout time.Duration) (bool, error) {
	n.Observe()
	n.seenLock.Lock()
	seen := n.seen[ctx.Reader]
	n.seenLock.Unlock()
	changed, err := n.graph.Await(ctx, timeout, func() bool { return n.Version() > seen || n.Err() != nil })
	if err != nil || !changed {
		return false, err
	}
	n.markSeen(ctx.Reader, n.Version())
	return true, n.Err()
}
