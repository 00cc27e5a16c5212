package db

import (
	"context"
	"crypto/rand"
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/table"
	"deephavengo/routing/link"
	"deephavengo/routing/store"
)

const (
	// patience is how long an append waits for a server before it fails.
	patience = 30 * time.Second
	// mostAppenders is the number past which idle ones are closed.
	mostAppenders = 2048
)

type partitionKey struct {
	tableKey
	partition string
}

// appender is this process's location in a partition.
type appender struct {
	writer *link.Writer
	// turn keeps the rows of one call together.
	turn *exec.Turn
	// users is under the database's mutex.
	users int
}

// newInternal returns a name that no other writer has, and that sorts after those of earlier ones.
func newInternal() string {
	return time.Now().UTC().Format("20060102T150405.000000000") + "-" + rand.Text()[:8]
}

func (d *DB) appender(key partitionKey, viaAggregator bool) (_ *appender, release func(), err error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.closed {
		return nil, nil, errClosed
	}
	a := d.appenders[key]
	if a == nil || a.writer.Err() != nil {
		if a, err = d.newAppender(key, viaAggregator); err != nil {
			return nil, nil, err
		}
	}
	a.users++
	return a, func() {
		d.mutex.Lock()
		defer d.mutex.Unlock()
		a.users--
	}, nil
}

func (d *DB) newAppender(key partitionKey, viaAggregator bool) (*appender, error) {
	c, l := d.source.Current(), store.Location{Namespace: key.namespace, Table: key.name, Partition: key.partition, Internal: newInternal()}
	if len(c.Acceptors(link.Locate(c, l))) == 0 {
		return nil, fault.Input("the routing has no import server that accepts partition %q of %s.%s", key.partition, key.namespace, key.name)
	}
	writer, err := d.network.OpenWriter(context.Background(), l, link.WriterOptions{ViaAggregator: viaAggregator, Fresh: true, Patience: patience})
	if err != nil {
		return nil, err
	}
	for other, idle := range d.appenders {
		if other == key || idle.users == 0 && len(d.appenders) >= mostAppenders {
			idle.writer.Close()
			delete(d.appenders, other)
		}
	}
	d.appenders[key] = &appender{writer: writer, turn: exec.NewTurn()}
	return d.appenders[key], nil
}

// queue takes a static table, so that the turn is never held while waiting for the graph.
func (a *appender) queue(ctx *exec.Context, rows *table.Table) error {
	if err := a.turn.Take(ctx); err != nil {
		return err
	}
	defer a.turn.Give(ctx)
	return a.writer.Queue(ctx, rows)
}

// write returns the location of the last row, and the position after it.
func (d *DB) write(ctx *exec.Context, key partitionKey, viaAggregator bool, rows *table.Table) (store.Location, int64, error) {
	a, release, err := d.appender(key, viaAggregator)
	if err != nil {
		return store.Location{}, 0, err
	}
	defer release()
	if err := a.queue(ctx, rows); err != nil {
		return store.Location{}, 0, err
	}
	return a.writer.Await(ctx)
}

// Append adds a table's rows now to an intraday partition, and returns when they are on disk. After an error all
// of them may be stored, or none.
func (d *DB) Append(ctx *exec.Context, namespace, name, partition string, rows *table.Table) error {
	key := partitionKey{tableKey{namespace, name}, partition}
	if err := d.admit(ctx, key.tableKey, rows); err != nil {
		return err
	}
	rows, err := rows.Snapshot(ctx)
	if err != nil {
		return err
	}
	defer rows.Release()
	_, _, err = d.write(ctx, key, true, rows)
	return err
}
