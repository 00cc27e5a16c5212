package exec

import (
	"sync"
	"sync/atomic"
	"time"

	"deephavengo/engine/fault"
)

// spinFor is how long a caller that ran out of tasks watches the last ones before it sleeps. Waking a thread takes
// about as long.
const spinFor = 50 * time.Microsecond

// busyHelpers counts the goroutines that help some call, so that nested loops do not oversubscribe the cores.
var busyHelpers atomic.Int64

// Task does piece number index. No two tasks run at once with the same worker, which is below Context.Workers.
type Task func(ctx *Context, worker, index int) error

// For runs the tasks 0 to n-1 on up to ctx.Workers goroutines, the caller's among them, starting them in order.
// It returns when none is running, with the error of the lowest task that failed.
func For(ctx *Context, n int, task Task) (err error) {
	helpers := min(n, ctx.Workers) - 1
	if helpers <= 0 || busyHelpers.Load() >= int64(ctx.Workers-1) {
		defer fault.Recover(&err)
		for index := 0; index < n && err == nil; index++ {
			if err = ctx.Err(); err == nil {
				err = task(ctx, 0, index)
			}
		}
		return err
	}
	l := &loop{n: n, task: task, done: make(chan struct{}), failedAt: n}
	l.unfinished.Store(int64(n))
	lineage := &Context{stopped: ctx.stopped, parent: ctx.parent}
	for worker := 1; worker <= helpers; worker++ {
		helper := &Context{Tuning: ctx.Tuning, Locked: ctx.Locked, Turn: ctx.Turn, Lane: ctx.Lane + worker, stopped: &l.stopped, parent: lineage}
		enlist(func() {
			busyHelpers.Add(1)
			defer busyHelpers.Add(-1)
			l.work(helper, worker)
		})
	}
	l.work(ctx, 0)
	return l.wait(ctx)
}

type loop struct {
	n          int
	task       Task
	next       atomic.Int64
	unfinished atomic.Int64
	stopped    atomic.Bool
	done       chan struct{}

	mutex    sync.Mutex
	failedAt int
	err      error
}

func (l *loop) work(ctx *Context, worker int) {
	finished := 0
	for {
		index := int(l.next.Add(1) - 1)
		if index >= l.n {
			break
		}
		finished++
		if err := l.run(ctx, worker, index); err != nil {
			l.fail(index, err)
			finished += max(0, l.n-int(l.next.Swap(int64(l.n))))
		}
	}
	if finished > 0 && l.unfinished.Add(-int64(finished)) == 0 {
		close(l.done)
	}
}

func (l *loop) run(ctx *Context, worker, index int) (err error) {
	defer fault.Recover(&err)
	if err := ctx.Err(); err != nil {
		l.stop(err)
		return err
	}
	return l.task(ctx, worker, index)
}

func (l *loop) stop(cause error) {
	l.fail(-1, cause)
	l.stopped.Store(true)
}

func (l *loop) fail(index int, err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if index < l.failedAt {
		l.failedAt, l.err = index, err
	}
}

func (l *loop) wait(ctx *Context) error {
	for start := time.Now(); l.unfinished.Load() > 0; {
		if time.Since(start) > spinFor {
			if err := ctx.Wait(l.done); err != nil {
				l.stop(err)
				<-l.done
			}
		}
	}
	return l.err
}
