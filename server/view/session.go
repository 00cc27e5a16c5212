package view

import (
	"context"
	"encoding/json"
	"reflect"
	"sync"
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/table"
	"deephavengo/server/feed"
)

const (
	// frameGap is the least time between two frames that ticks cause. A request is answered at once.
	frameGap = 40 * time.Millisecond
	// totalGap is how often a filtered view counts the rows that it leaves out, whose changes do not wake it.
	totalGap = 250 * time.Millisecond
)

// Session is the engine's end of one view.
type Session interface {
	// Receive takes over a message from the browser. It never blocks.
	Receive(message []byte)
	// Close returns when all that the view held is released. It may be called again.
	Close()
}

// Send delivers one JSON object. It may block, and an error ends the session.
type Send func(message []byte) error

type session struct {
	send Send
	stop context.CancelFunc
	wake chan struct{}
	done chan struct{}

	lock sync.Mutex
	// inbox has the latest request of each type, as a later one makes an earlier one pointless.
	inbox inbox
	// query is the one last asked for, and abandon stops the work for an earlier one.
	query   query
	abandon context.CancelFunc
}

type inbox struct {
	view, copy *request
	until      int64
	err        error
}

// Open starts a session, which holds the table until it is closed.
func Open(g *graph.Graph, hub *feed.Hub, t *table.Table, send Send) Session {
	life, stop := context.WithCancel(context.Background())
	s := &session{send: send, stop: stop, wake: make(chan struct{}, 1), done: make(chan struct{}), abandon: func() {}}
	v := newViewer(g, hub, t)
	go func() {
		defer close(s.done)
		defer v.close()
		s.run(life, v)
	}()
	return s
}

func (s *session) Close() {
	s.stop()
	<-s.done
}

func (s *session) Receive(message []byte) {
	r, err := decode(message)
	s.lock.Lock()
	defer s.lock.Unlock()
	switch s.inbox.until = max(s.inbox.until, r.Until); {
	case err != nil:
		s.inbox.err = err
	case r.Type == "copy":
		s.inbox.copy = r
	case r.Type == "view":
		if !reflect.DeepEqual(r.Query, s.query) {
			s.abandon()
		}
		s.inbox.view, s.query = r, r.Query
	}
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func decode(message []byte) (*request, error) {
	r := &request{}
	if len(message) > mostMessageBytes {
		return r, fault.Input("a request has at most %d bytes", mostMessageBytes)
	}
	switch err := json.Unmarshal(message, r); {
	case err != nil:
		return r, fault.Input("wrong request: %w", err)
	case r.Type != "view" && r.Type != "more" && r.Type != "copy":
		return r, fault.Input("there is no request %.40q", r.Type)
	case r.First < 0 || r.Count < 0 || r.First+r.Count < 0:
		return r, fault.Input("positions cannot be negative")
	case r.Type == "view" && (r.Count > mostRows || len(r.Columns) > mostColumns):
		return r, fault.Input("a view shows at most %d rows and %d columns", mostRows, mostColumns)
	}
	return r, nil
}

// take empties the inbox, and returns a context that lasts until the query changes or take is called again.
func (s *session) take(life context.Context) (inbox, context.Context) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.abandon()
	taken := s.inbox
	s.inbox = inbox{until: taken.until}
	work, abandon := context.WithCancel(life)
	s.abandon = abandon
	return taken, work
}

func (s *session) run(life context.Context, v *viewer) {
	var changed <-chan struct{}
	var rested, recount <-chan time.Time
	for introduced, stale := false, false; ; {
		select {
		case <-life.Done():
			return
		case <-s.wake:
		case <-changed:
			stale = true
		case <-recount:
			stale = true
		case <-rested:
			rested = nil
		}
		in, work := s.take(life)
		var answers []any
		if in.view != nil && !introduced {
			answers, introduced = append(answers, describe(v.source)), true
		}
		if in.err != nil {
			answers = append(answers, notice{Type: "error", Error: in.err.Error()})
		}
		if !s.deliver(answers...) {
			return
		}
		if in.view != nil || stale && rested == nil && v.frames < in.until {
			answer := attempt(work, func(ctx *exec.Context) (any, error) { return v.next(ctx, in.view) }, "error", v.idOf(in.view))
			if work.Err() == nil && !s.deliver(answer) {
				return
			}
			stale, rested = false, time.After(v.rest())
		}
		if in.copy != nil && !s.deliver(attempt(work, func(ctx *exec.Context) (any, error) { return v.copy(ctx, in.copy) }, "copied", in.copy.ID)) {
			return
		}
		// While a frame is owed, further ticks need not wake this goroutine.
		if changed, recount = nil, nil; !stale && v.window != nil {
			if changed = v.window.Changed(); v.leavesOutRows() {
				recount = time.After(totalGap)
			}
		}
	}
}

// attempt returns the work's message, or a notice of its failure.
func attempt(work context.Context, do func(*exec.Context) (any, error), noticeType string, id int64) any {
	message, err := func() (_ any, err error) {
		defer fault.Recover(&err)
		return do(exec.From(work))
	}()
	if err != nil {
		return notice{Type: noticeType, ID: id, Error: err.Error()}
	}
	return message
}

// deliver skips nil, and reports whether the channel still works.
func (s *session) deliver(messages ...any) bool {
	for _, message := range messages {
		if message == nil {
			continue
		}
		if encoded, err := json.Marshal(message); err != nil || s.send(encoded) != nil {
			return false
		}
	}
	return true
}
