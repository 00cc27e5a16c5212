package server

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"deephavengo/engine/exec"
	"deephavengo/engine/table"
	"deephavengo/engine/waits"
)

// Entry is what a ticket stands for.
type Entry struct {
	Table *table.Table
	// Writer is set if clients may write to the table.
	Writer Writer
}

// Writer takes the rows that clients write to an input table. *source.Input is one.
type Writer interface {
	Add(ctx *exec.Context, rows *table.Table) error
	Delete(ctx *exec.Context, rows *table.Table) error
	KeyColumns() []string
}

func (e Entry) retained() Entry {
	if e.Table != nil {
		e.Table.Retain()
	}
	return e
}

func (e Entry) release() {
	if e.Table != nil {
		e.Table.Release()
	}
}

// scope has the tables that all logins see, by ticket: the named ones and the shared ones.
type scope struct {
	sync.Mutex
	entries map[string]*published
	// byClients counts the entries that clients made, which limit bounds.
	byClients, limit int
	changes          waits.Signal
	closed           bool
}

type published struct {
	Entry
	byClient bool
}

const namePrefix = "s/"

// Publish gives clients a table by name, in place of any of that name. It adds its own reference.
func (s *Server) Publish(name string, entry Entry) {
	s.scope.Lock()
	defer s.scope.Unlock()
	s.scope.set(namePrefix+name, &published{Entry: entry})
}

// Unpublish takes a name back. Clients that have opened the table keep it.
func (s *Server) Unpublish(name string) {
	s.scope.Lock()
	defer s.scope.Unlock()
	s.scope.set(namePrefix+name, nil)
}

// Names lists the published tables in order. The channel is closed when a name next comes, goes or changes its table.
func (s *Server) Names() (names []string, changed <-chan struct{}) {
	tables, changed := s.scope.named()
	return slices.Sorted(maps.Keys(tables)), changed
}

// Lookup returns a published table, which the caller releases.
func (s *Server) Lookup(name string) (Entry, bool) { return s.scope.get(namePrefix + name) }

// named returns the named tables, for comparing only: it adds no references.
func (sc *scope) named() (map[string]*table.Table, <-chan struct{}) {
	sc.Lock()
	defer sc.Unlock()
	tables := map[string]*table.Table{}
	for ticket, p := range sc.entries {
		if name, ok := strings.CutPrefix(ticket, namePrefix); ok {
			tables[name] = p.Table
		}
	}
	return tables, sc.changes.Next()
}

func (sc *scope) get(ticket string) (Entry, bool) {
	sc.Lock()
	defer sc.Unlock()
	if p := sc.entries[ticket]; p != nil {
		return p.retained(), true
	}
	return Entry{}, false
}

// bind publishes for a client, and returns the function that undoes it. A shared ticket is never replaced, and an
// owner's name only with overrule.
func (sc *scope) bind(ticket string, entry Entry, overrule bool) (undo func(), err error) {
	sc.Lock()
	defer sc.Unlock()
	switch old := sc.entries[ticket]; {
	case old != nil && ticket[0] == sharedTicket:
		return nil, status.Error(codes.AlreadyExists, "that shared ticket is taken")
	case old != nil && !old.byClient && !overrule:
		return nil, status.Errorf(codes.PermissionDenied, "the server's owner published %q; choose another name", ticket[len(namePrefix):])
	case old == nil && sc.byClients >= sc.limit:
		return nil, status.Errorf(codes.ResourceExhausted, "clients have published their limit of %d tables", sc.limit)
	}
	p := &published{entry, true}
	sc.set(ticket, p)
	return func() {
		sc.Lock()
		defer sc.Unlock()
		if sc.entries[ticket] == p {
			sc.set(ticket, nil)
		}
	}, nil
}

func (sc *scope) set(ticket string, p *published) {
	if old := sc.entries[ticket]; old != nil {
		defer old.release()
		delete(sc.entries, ticket)
		if old.byClient {
			sc.byClients--
		}
	}
	if sc.entries == nil {
		sc.entries = map[string]*published{}
	}
	if p != nil && !sc.closed {
		p.retained()
		if sc.entries[ticket] = p; p.byClient {
			sc.byClients++
		}
	}
	sc.changes.Fire()
}

func (sc *scope) close() {
	sc.Lock()
	defer sc.Unlock()
	sc.closed = true
	for ticket := range sc.entries {
		sc.set(ticket, nil)
	}
}
