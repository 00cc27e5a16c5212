// Package dis is the data import server. It stores the locations that the configuration gives it, serves them, and
// fetches from the other servers what it lacks of them. It listens on no port of its own.
package dis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"deephavengo/engine/fault"
	"deephavengo/routing/block"
	"deephavengo/routing/config"
	"deephavengo/routing/link"
	"deephavengo/routing/schema"
	"deephavengo/routing/store"
)

const (
	// retryEvery is how often what the configuration asks for is tried again after a failure.
	retryEvery = time.Second
	// illFor is how long a failed write makes the server unhealthy, unless another succeeds.
	illFor = 10 * time.Second
)

// Server is a link.Server.
type Server struct {
	*storage
	name    string
	network *link.Network
	end     context.CancelFunc
	running sync.WaitGroup

	rowsIngested, bytesIngested, rowsCaughtUp, appendErrors atomic.Int64
	storageProblem, writeProblem                            atomic.Pointer[problem]
	// admitted has an admission for each table, by namespace and name.
	admitted sync.Map
	// hearsay has a *hearsay for each other server, by name.
	hearsay sync.Map
	// topicProblems has a text for each *config.KafkaSource that does not flow.
	topicProblems sync.Map
}

type problem struct {
	cause error
	at    time.Time
}

// admission is columns that were found to fit a table's schema.
type admission struct {
	columns []block.Column
	at      time.Time
}

// Stats counts since the start.
type Stats struct{ RowsIngested, BytesIngested, RowsCaughtUp, AppendErrors, Locations int64 }

// Start opens the server's storage and attaches it to the network. It follows the configuration until Close.
func Start(name string, network *link.Network) (*Server, error) {
	c := network.Source.Current()
	own := c.ImportServer(name)
	if own == nil {
		return nil, fault.Input("the routing has no import server %q", name)
	}
	storage, err := openStorage(name, own.Storage.Root, c.Storages)
	if err != nil {
		return nil, err
	}
	s := &Server{storage: storage, name: name, network: network}
	ctx, end := context.WithCancel(context.Background())
	s.end = end
	network.Attach(name, s)
	s.running.Go(func() { s.follow(ctx) })
	return s, nil
}

func (s *Server) follow(ctx context.Context) {
	var peers, topics link.Crew[string]
	defer peers.Wait()
	defer topics.Wait()
	configs := s.network.Source.Watch(ctx)
	var retry <-chan time.Time
	for {
		select {
		case <-configs:
		case <-retry:
		}
		if ctx.Err() != nil {
			return
		}
		c := s.network.Source.Current()
		s.keepPeers(ctx, c, &peers)
		s.keepTopics(ctx, c, &topics)
		if retry = nil; s.applyStorage(ctx, c) != nil {
			retry = time.After(retryEvery)
		}
	}
}

func (s *Server) applyStorage(ctx context.Context, c *config.Config) (err error) {
	if own := c.ImportServer(s.name); own != nil {
		err = s.moveTo(own.Storage.Root)
	}
	if s.startEmptying() {
		s.running.Go(func() { s.emptyOld(ctx, s.network.Log) })
	}
	if err == nil {
		s.storageProblem.Store(nil)
	} else if s.storageProblem.Swap(&problem{cause: err}) == nil {
		s.network.Log.Error("cannot use the new storage, and kept the old one", "error", err)
	}
	return err
}

func (s *Server) accepts(l store.Location) bool {
	c := s.network.Source.Current()
	return c.Accepts(s.name, link.Locate(c, l))
}

// Append implements store.Acceptor.
func (s *Server) Append(ctx context.Context, l store.Location, blocks []block.Block) (store.Status, error) {
	if accepted := s.accepts(l); !accepted && len(blocks) == 0 { // a writer asks where the routing led before
		_, status, _ := s.fullest(l)
		return status, nil
	} else if !accepted { // the writer has seen a change of the routing earlier, or later
		return store.Status{}, fmt.Errorf("%w a server for %v: %s does not accept it", link.ErrUnreachable, l, s.name)
	}
	for _, b := range blocks {
		if err := s.admit(ctx, l, b); err != nil {
			s.appendErrors.Add(1)
			return store.Status{}, err
		}
	}
	return s.store(ctx, l, blocks, &s.rowsIngested)
}

func (s *Server) store(ctx context.Context, l store.Location, blocks []block.Block, rows *atomic.Int64) (status store.Status, err error) {
	err = s.write(ctx, l, func(to *store.Store) (err error) {
		before, _ := to.Status(l)
		status, err = to.Append(ctx, l, blocks)
		rows.Add(max(status.Rows-before.Rows, 0))
		for _, b := range blocks {
			if b.End() > before.Rows && b.End() <= status.Rows {
				s.bytesIngested.Add(int64(len(b)))
			}
		}
		return err
	})
	if err != nil && ctx.Err() == nil {
		s.appendErrors.Add(1)
		s.writeProblem.Store(&problem{err, time.Now()})
	} else if len(blocks) > 0 {
		s.writeProblem.Store(nil)
	}
	return status, err
}

// admit refuses a block that readers could not use. Rows may arrive before their table or column is defined.
func (s *Server) admit(ctx context.Context, l store.Location, b block.Block) error {
	key := [2]string{l.Namespace, l.Table}
	if last, found := s.admitted.Load(key); found && b.Has(last.(admission).columns) && time.Since(last.(admission).at) < time.Minute {
		return nil
	}
	defined, err := schema.Get(ctx, s.network.Source, l.Namespace, l.Table)
	if errors.Is(err, schema.ErrUnknown) {
		defined = new(schema.Schema)
	} else if err != nil {
		return err
	}
	columns := b.Columns()
	for _, c := range columns {
		for _, own := range defined.Columns {
			if own.Name == c.Name && own.Type != c.Type {
				return fault.Input("column %s has the type %v, but the schema of %s.%s has %v", c.Name, c.Type, l.Namespace, l.Table, own.Type)
			}
		}
	}
	s.admitted.Store(key, admission{columns, time.Now()})
	return nil
}

// Settle implements store.Acceptor.
func (s *Server) Settle(ctx context.Context, to store.Status) (status store.Status, err error) {
	err = s.write(ctx, to.Location, func(in *store.Store) (err error) {
		status, err = in.Settle(ctx, to)
		return err
	})
	return status, err
}

// Stats may be called at any time.
func (s *Server) Stats() Stats {
	locations, _ := s.list("", "")
	return Stats{s.rowsIngested.Load(), s.bytesIngested.Load(), s.rowsCaughtUp.Load(), s.appendErrors.Load(), int64(len(locations))}
}

// Healthy says why the server cannot store rows where it should, or ingest a topic. It is nil otherwise.
func (s *Server) Healthy() error {
	var causes [3]error
	if p := s.storageProblem.Load(); p != nil {
		causes[0] = p.cause
	}
	if p := s.writeProblem.Load(); p != nil && time.Since(p.at) < illFor {
		causes[1] = p.cause
	}
	if p := s.moveProblem.Load(); p != nil {
		causes[2] = p.cause
	}
	return errors.Join(cmp.Or(causes[:]...), s.topicProblem())
}

// Close ends all writing and unlocks the storage. The rows stay readable.
func (s *Server) Close() error {
	s.end()
	s.running.Wait()
	return s.close()
}
