package server

import (
	"context"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"deephavengo/engine/waits"
)

const (
	// definitionTime is how long a call waits for another to name an export. Calls on different connections overtake
	// one another.
	definitionTime = 5 * time.Second
	// rememberedReleases is how many released ids give their error at once, instead of after definitionTime.
	rememberedReleases = 1024
)

// export is a client's numbered result. It is pending until it has a table or an error.
type export struct {
	Entry
	err error
	// onRelease has what ends with the export.
	onRelease []func()
}

func (e *export) pending() bool { return e.Table == nil && e.err == nil }

type exports struct {
	sync.Mutex
	limit    int
	byID     map[int32]*export
	released map[int32]bool
	changes  waits.Signal
	closed   bool
}

func (es *exports) empty() bool {
	es.Lock()
	defer es.Unlock()
	return len(es.byID) == 0
}

// reserve makes a pending export. Call settle once, with a reference that it takes over, or with an error.
func (es *exports) reserve(id int32) (settle func(Entry, error) error, err error) {
	es.Lock()
	defer es.Unlock()
	switch {
	case es.closed:
		return nil, errNoLogin
	case es.byID[id] != nil:
		return nil, status.Errorf(codes.AlreadyExists, "the export %d exists already", id)
	case len(es.byID) >= es.limit && !es.forgetFailures():
		return nil, status.Errorf(codes.ResourceExhausted, "this login has its limit of %d tables; release some", es.limit)
	case es.byID == nil:
		es.byID, es.released = map[int32]*export{}, map[int32]bool{}
	}
	e := &export{}
	es.byID[id] = e
	delete(es.released, id)
	return func(entry Entry, err error) error {
		es.Lock()
		defer es.Unlock()
		if es.byID[id] == e {
			e.Entry, e.err = entry, err
		} else {
			entry.release()
		}
		es.changes.Fire()
		return err
	}, nil
}

// forgetFailures makes room: clients do not release the exports of operations that failed.
func (es *exports) forgetFailures() bool {
	for id, e := range es.byID {
		if e.err != nil {
			es.remove(id)
		}
	}
	return len(es.byID) < es.limit
}

// get waits for an export, and returns a reference to it.
func (es *exports) get(ctx context.Context, id int32) (Entry, error) {
	var patience <-chan time.Time
	for expired := false; ; {
		entry, changed, err := es.look(id, expired)
		if changed == nil {
			return entry, err
		}
		if patience == nil {
			patience = time.After(definitionTime)
		}
		select {
		case <-changed:
		case <-patience:
			expired = true
		case <-ctx.Done():
			return Entry{}, ctx.Err()
		}
	}
}

func (es *exports) look(id int32, expired bool) (entry Entry, changed <-chan struct{}, err error) {
	es.Lock()
	defer es.Unlock()
	switch e := es.byID[id]; {
	case es.closed:
		return entry, nil, errNoLogin
	case e == nil && (expired || es.released[id]):
		return entry, nil, status.Errorf(codes.NotFound, "the export %d was released, or never made", id)
	case e == nil || e.pending():
		return entry, es.changes.Next(), nil
	case e.err != nil:
		return entry, nil, status.Errorf(codes.FailedPrecondition, "the export %d failed: %s", id, messageOf(e.err))
	default:
		return e.retained(), nil, nil
	}
}

// tie calls end when the export is released, or now if it has been.
func (es *exports) tie(id int32, end func()) {
	es.Lock()
	defer es.Unlock()
	if e := es.byID[id]; e != nil {
		e.onRelease = append(e.onRelease, end)
	} else {
		end()
	}
}

func (es *exports) release(id int32) {
	es.Lock()
	defer es.Unlock()
	es.remove(id)
}

func (es *exports) remove(id int32) {
	e := es.byID[id]
	if e == nil {
		return
	}
	if len(es.released) == rememberedReleases {
		clear(es.released)
	}
	delete(es.byID, id)
	es.released[id] = true
	for _, end := range e.onRelease {
		end()
	}
	e.release()
	es.changes.Fire()
}

func (es *exports) close() {
	es.Lock()
	defer es.Unlock()
	es.closed = true
	for id := range es.byID {
		es.remove(id)
	}
	es.changes.Fire()
}
