package plot

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
)

// request is a message from the browser. "open" asks for the layout. "look" gives each trace's viewport, before which
// no frame is sent. "open" and "drawn" allow the next Frames, so a browser that is slow or hidden gets fewer.
type request struct {
	Type   string     `json:"type"`
	Views  []viewport `json:"views"`
	Frames int        `json:"frames"`
}

// wishes are the requests that the session has yet to act on, merged so that they take no more room as they pile up.
type wishes struct {
	open   bool
	frames int
	views  []viewport
}

// Session serves one figure to one browser. It is a view.Session.
type Session struct {
	figure    *Figure
	followers []*follower
	send      func(message []byte) error
	woken     chan struct{}
	cancel    func()
	ended     chan struct{}

	lock   sync.Mutex
	wishes wishes
}

// Open starts a session on a figure that has passed Check, and retains it. Send may block, and its error ends the session.
func Open(figure *Figure, send func(message []byte) error) *Session {
	ctx, cancel := context.WithCancel(context.Background())
	s := &Session{figure: figure, send: send, woken: make(chan struct{}, 1), cancel: cancel, ended: make(chan struct{})}
	figure.Retain()
	for i, trace := range figure.Traces {
		s.followers = append(s.followers, newFollower(trace, figure.Tables[i], s.wake))
	}
	go func() {
		defer close(s.ended)
		if err := s.run(ctx); err != nil && ctx.Err() == nil {
			_ = s.reply(map[string]any{"type": "error", "error": err.Error()})
		}
		for _, f := range s.followers {
			f.close()
		}
		figure.Release()
	}()
	return s
}

// Receive takes a message from the browser, and never blocks. It ignores one that makes no sense.
func (s *Session) Receive(message []byte) {
	var r request
	if json.Unmarshal(message, &r) != nil {
		return
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	switch {
	case r.Type == "open":
		s.wishes = wishes{open: true, frames: r.Frames}
	case r.Type == "drawn":
		s.wishes.frames = r.Frames
	case r.Type == "look" && len(r.Views) == len(s.followers):
		s.wishes.views = r.Views
	}
	s.wake()
}

// Close lets go of the tables, once the session's goroutine has ended.
func (s *Session) Close() {
	s.cancel()
	<-s.ended
}

func (s *Session) wake() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

func (s *Session) reply(message any) error {
	encoded, err := json.Marshal(message)
	if err != nil {
		return err
	}
	return s.send(encoded)
}

func (s *Session) run(ctx context.Context) (err error) {
	defer fault.Recover(&err)
	var looking, moved, resting bool
	allowed, pace := 0, pacer{owedUntil: time.Now()}
	rested := time.NewTimer(0)
	defer rested.Stop()
	for work := exec.From(ctx); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-rested.C:
			resting = false
		case <-s.woken:
		}
		s.lock.Lock()
		w := s.wishes
		s.wishes = wishes{}
		s.lock.Unlock()
		if allowed = max(allowed, w.frames); w.open {
			if looking, err = false, s.restart(); err != nil {
				return err
			}
		}
		for i, view := range w.views {
			looking, moved = true, s.followers[i].look(view) || moved
		}
		if !looking || allowed == 0 || resting && !moved {
			continue
		}
		frames, spent := s.frames(work)
		if len(frames) == 0 || ctx.Err() != nil {
			continue
		}
		if err := s.reply(map[string]any{"type": "frame", "traces": frames}); err != nil {
			return err
		}
		if moved { // the user asked for this work, and the next append should not pay for it
			spent = 0
		}
		allowed, moved, resting = allowed-1, false, true
		rested.Reset(pace.restAfter(spent, time.Now()))
	}
}

func (s *Session) restart() error {
	for _, f := range s.followers {
		f.sent = sentTrace{}
		f.due.Store(true)
	}
	return s.reply(map[string]any{"type": "layout", "layout": s.figure.Layout})
}

// frames returns the traces that have changed, and the time that they took, apart from waiting for the graph.
func (s *Session) frames(ctx *exec.Context) (frames []traceFrame, spent time.Duration) {
	for i, f := range s.followers {
		if f.due.Load() {
			f.worked = 0
			failure := f.catchUp(ctx)
			start := time.Now()
			frames = append(frames, f.frame(i, failure))
			spent += f.worked + time.Since(start)
		}
	}
	return frames, spent
}
