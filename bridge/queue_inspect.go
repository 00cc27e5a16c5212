package main

import (
	"cmp"
	"math"
	"slices"
	"time"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/table"
	"deephavengo/queue"
)

func init() {
	registerOnQueue("queue_state", func(c *call, q *virtualQueue) (any, error) {
		state, _ := q.State(int(c.integer(1)), c.queueKey(2))
		return []byte(state), nil
	})
	registerOnQueue("queue_stages", func(_ *call, q *virtualQueue) (any, error) {
		var stages []any
		for _, s := range q.Stages() {
			stages = append(stages, tuple{s.Backlog, s.Handled, s.BreakerOpen})
		}
		return stages, nil
	})
	registerOnQueue("queue_backlog", queueBacklog)
	// The two for dead letters keep the GIL, so that one cannot free what the other reads.
	registerOnQueue("queue_dead_letters", func(c *call, q *virtualQueue) (any, error) {
		letters := q.DeadLetters()
		return describeFailures(letters[max(0, len(letters)-int(c.integer(1))):])
	})
	registerOnQueue("queue_take_dead_letters", func(_ *call, q *virtualQueue) (any, error) {
		letters := q.ClearDeadLetters(math.MaxInt)
		described, err := describeFailures(letters)
		for _, letter := range letters {
			letter.Event.dropLater()
		}
		return described, err
	})
	registerOnQueue("queue_blocked_puts", func(_ *call, q *virtualQueue) (any, error) { return q.BlockedPuts(), nil })
	register("changed_rows", changedRows)
}

type keyStatus = queue.KeyStatus[string, queuedEvent]

// oldestKeys picks the keys that have waited longest, without sorting them all.
type oldestKeys struct {
	keys   []keyStatus
	latest int64 // once it is set, no key from then on can be among them
}

func (o *oldestKeys) add(k keyStatus, most int) {
	if o.latest == 0 || k.Head.putAt() < o.latest {
		if o.keys = append(o.keys, k); len(o.keys) >= 2*most {
			o.cut(most)
		}
	}
}

func (o *oldestKeys) cut(most int) {
	slices.SortFunc(o.keys, func(a, b keyStatus) int {
		return cmp.Or(cmp.Compare(a.Head.putAt(), b.Head.putAt()), cmp.Compare(a.Key, b.Key))
	})
	if len(o.keys) > most {
		o.keys, o.latest = o.keys[:most], o.keys[most].Head.putAt()
	}
}

// queueBacklog describes the keys of each stage that have waited longest, up to a number.
func queueBacklog(c *call, q *virtualQueue) (any, error) {
	most := int(c.integer(1))
	keys, err := compute(c, func(*exec.Context) (keys []keyStatus, _ error) {
		stages := make([]oldestKeys, len(q.Stages()))
		q.VisitBacklog(func(k keyStatus) { stages[k.Stage].add(k, most) })
		for i := range stages {
			stages[i].cut(most)
			keys = append(keys, stages[i].keys...)
		}
		return keys, nil
	})
	rows, now := make([]any, len(keys)), queueClock()
	for i, k := range keys {
		name, err := queueName(k.Key)
		if err != nil {
			return nil, err
		}
		var failure any
		if k.Err != nil {
			failure = k.Err.Error()
		}
		lag := time.Duration(max(now-k.Head.putAt(), 0)).Seconds()
		rows[i] = tuple{k.Stage, name, k.Events, k.Status, int(k.Priority), k.Attempts, lag, failure}
	}
	return rows, err
}

// changedRows returns the added or the modified rows of the running cycle as a static table.
func changedRows(c *call) (any, error) {
	t, modified := c.table(0), c.flag(1)
	return compute(c, func(ctx *exec.Context) (*table.Table, error) {
		leave, err := t.Observe(ctx)
		if err != nil {
			return nil, err
		}
		defer leave()
		keys := t.Delta().Added
		if modified {
			keys = t.Delta().Modified
		}
		if keys.Len() == 0 {
			return nil, nil
		}
		if keys, err = t.Arranged(ctx, keys); err != nil {
			return nil, err
		}
		columns, err := column.Pack(ctx, t.Columns, keys, column.Current)
		if err != nil {
			return nil, err
		}
		return table.Flat(keys.Len(), t.Names, columns, table.Describe("changed rows")), nil
	})
}

// describeFailures takes its references at once: making the list may run Python code, and so let other threads run.
func describeFailures(failures []queue.Failure[string, queuedEvent]) (object, error) {
	described := make([]any, len(failures))
	for i, f := range failures {
		var err error
		if described[i], err = describeFailure(f); err != nil {
			return nil, err
		}
	}
	return toPython(described)
}
