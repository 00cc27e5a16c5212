// Package aggregator takes workers' rows into one log per location, acknowledges them from its own disk, and hands them
// on to the import servers. Rows keep their writer's numbering, so a writer can switch between an aggregator, another
// and the import servers at any row.
package aggregator

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"deephavengo/connect/wal"
	"deephavengo/engine/fault"
	"deephavengo/routing/binlog"
	"deephavengo/routing/block"
	"deephavengo/routing/link"
	"deephavengo/routing/store"
)

const (
	// askTime is how long an import server has to say how far it is. A writer takes a call of a second for a slow one.
	askTime = 500 * time.Millisecond
	// illFor is how long a failure makes the aggregator unhealthy.
	illFor = 5 * time.Second
)

var errClosed = fmt.Errorf("%w the log aggregator: it is stopping", link.ErrUnreachable)

// Aggregator is a store.Acceptor.
type Aggregator struct {
	// Taken and Forwarded count rows, and Logs the locations that have a log now.
	Taken, Forwarded, Logs atomic.Int64

	folder  string
	unlock  io.Closer
	network *link.Network
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup
	failure atomic.Pointer[failure]
	// heldUp has an error for each location that waits for the import servers.
	heldUp sync.Map

	lock   sync.Mutex
	spools map[store.Location]*spool
}

type failure struct {
	cause error
	at    time.Time
}

// Open locks a folder, and goes on forwarding the logs in it.
func Open(folder string, network *link.Network) (*Aggregator, error) {
	unlock, err := wal.Lock(folder)
	if err != nil {
		return nil, err
	}
	a := &Aggregator{folder: folder, unlock: unlock, network: network, spools: map[store.Location]*spool{}}
	a.life, a.end = context.WithCancel(context.Background())
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		ending := filepath.Ext(entry.Name())
		l, _, _, isLog := binlog.ParseName(strings.TrimSuffix(entry.Name(), ending))
		if generation, other := strconv.Atoi(strings.TrimPrefix(ending, ".")); err == nil && isLog && other == nil {
			l.Generation = generation
			s := a.spoolOf(l)
			s.lock.Lock()
			err = s.open()
			s.lock.Unlock()
		}
	}
	if err != nil {
		return nil, errors.Join(fault.Input("%w", err), a.Close())
	}
	return a, nil
}

func (a *Aggregator) spoolOf(l store.Location) *spool {
	a.lock.Lock()
	defer a.lock.Unlock()
	if a.spools[l] == nil {
		dir := filepath.Join(a.folder, binlog.Name(l, binlog.Binary)+"."+strconv.Itoa(l.Generation))
		a.spools[l] = &spool{Aggregator: a, location: l, dir: dir, grown: make(chan struct{}, 1)}
	}
	return a.spools[l]
}

// Append implements store.Acceptor.
func (a *Aggregator) Append(ctx context.Context, l store.Location, blocks []block.Block) (store.Status, error) {
	if err := l.Check(); err != nil {
		return store.Status{}, err
	}
	if c := a.network.Source.Current(); len(c.Acceptors(link.Locate(c, l))) == 0 {
		return store.Status{}, fault.Input("no import server accepts %v", l)
	}
	s := a.spoolOf(l)
	s.lock.Lock()
	defer s.lock.Unlock()
	if len(blocks) == 0 || blocks[0].First() > s.rows { // the rows between may have gone another way
		s.rows = max(s.rows, a.imported(ctx, l))
	}
	err := s.append(blocks)
	if err != nil {
		a.fail(l, err)
	}
	return store.Status{Location: l, Progress: store.Progress{Rows: s.rows}}, err
}

// imported returns how many of a location's rows some import server has, with those of the generations after it.
func (a *Aggregator) imported(ctx context.Context, l store.Location) int64 {
	return a.network.Furthest(ctx, a.network.Source.Current().ImportServers, l, askTime).Rows
}

// Settle implements store.Acceptor.
func (*Aggregator) Settle(_ context.Context, to store.Status) (store.Status, error) {
	return to, fault.Input("only an import server can close a location")
}

func (a *Aggregator) fail(l store.Location, cause error) {
	if a.recentFailure() == nil && a.life.Err() == nil {
		a.network.Log.Error("cannot log or forward rows; will try again", "location", l.String(), "error", cause)
	}
	a.failure.Store(&failure{cause, time.Now()})
}

// Problem is nil unless rows wait for an import server, or something failed just now.
func (a *Aggregator) Problem() error {
	for l, err := range a.heldUp.Range {
		return errors.Join(a.recentFailure(), fmt.Errorf("%v: %w", l, err.(error)))
	}
	return a.recentFailure()
}

func (a *Aggregator) recentFailure() error {
	if f := a.failure.Load(); f != nil && time.Since(f.at) < illFor {
		return f.cause
	}
	return nil
}

// Close leaves what is not forwarded for the next Open.
func (a *Aggregator) Close() error {
	a.lock.Lock()
	a.end()
	for _, s := range a.spools { // no spool opens after this
		s.lock.Lock()
		s.lock.Unlock() //nolint:staticcheck // waits for an append
	}
	a.lock.Unlock()
	a.running.Wait()
	return a.unlock.Close()
}
