package db

import (
	"cmp"
	"sync"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/engine/waits"
)

// Logger appends the rows of a live table as they come. The graph does not wait for the disk.
type Logger struct {
	appender *appender
	db       *DB
	unlisten func()
	release  func()

	// mutex is held while rows are queued.
	mutex   sync.Mutex
	closed  bool
	failure error
}

// Log starts with the rows that the table has now.
func (d *DB) Log(ctx *exec.Context, namespace, name, partition string, rows *table.Table) (_ *Logger, err error) {
	key := partitionKey{tableKey{namespace, name}, partition}
	if err := d.admit(ctx, key.tableKey, rows); err != nil {
		return nil, err
	}
	leave, err := rows.Observe(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	a, release, err := d.appender(key, true)
	if err != nil {
		return nil, err
	}
	l := &Logger{appender: a, db: d, unlisten: func() {}}
	all, err := rows.InOrder(ctx)
	if err == nil {
		err = l.queue(ctx, rows, all)
	}
	if err != nil {
		release()
		return nil, err
	}
	if label := "append_live_table_incremental to " + namespace + "." + name; rows.Live() {
		l.unlisten = table.Listen(table.Listener{Label: label, OnUpdate: func(ctx *exec.Context) error { return l.update(ctx, rows) }, OnError: l.fail}, rows)
	}
	d.Retain()
	l.release = sync.OnceFunc(func() {
		release()
		d.mutex.Lock()
		delete(d.loggers, l)
		d.mutex.Unlock()
		d.Release()
	})
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.loggers[l] = true
	return l, nil
}

func (l *Logger) queue(ctx *exec.Context, from *table.Table, keys rowset.Sequence) error {
	rows, err := from.Copy(ctx, keys, column.Current)
	if err != nil {
		return err
	}
	defer rows.Release()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.closed {
		return nil
	}
	return l.appender.queue(ctx, rows)
}

func (l *Logger) update(ctx *exec.Context, rows *table.Table) error {
	delta := rows.Delta()
	if !rows.Blink && !delta.Removed.Empty() || !delta.Modified.Empty() {
		return fault.Input("only added rows can be appended, and the table removed or modified some")
	}
	added, err := rows.Arranged(ctx, delta.Added)
	if err != nil {
		return err
	}
	return l.queue(ctx, rows, added)
}

func (l *Logger) fail(_ *exec.Context, err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.failure = err
	l.db.network.Log.Error("stopped appending a live table", "error", err)
}

// flushLoggers lets the loggers hear of the rows that wait for a cycle.
func (d *DB) flushLoggers(ctx *exec.Context) error {
	d.mutex.Lock()
	logging := len(d.loggers) > 0
	d.mutex.Unlock()
	if !logging {
		return nil
	}
	return d.graph.Flush(ctx)
}

// Close stops, and returns when all rows that were published so far are on disk, or with why some are not.
func (l *Logger) Close(ctx *exec.Context) error {
	if err := l.db.flushLoggers(ctx); err != nil {
		return err
	}
	return l.stop(ctx)
}

func (l *Logger) stop(ctx *exec.Context) error {
	l.unlisten()
	var failure error
	err := waits.Detach(ctx, func() error {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.closed, failure = true, l.failure
		return nil
	})
	if err != nil {
		return err
	}
	defer l.release()
	_, _, err = l.appender.writer.Await(ctx)
	return cmp.Or(failure, err)
}
