package dis

import (
	"context"
	"sync"
	"time"

	"deephavengo/routing/link"
	"deephavengo/routing/store"
)

// longestPause is how long this process may stand still before writers go on without it.
const longestPause = time.Second

// hearsay is what another server last said that it has. It outlasts that server, since a reader needs it just then.
type hearsay struct {
	mutex sync.Mutex
	// statuses is nil until the server has been heard, and again once some news may have been missed.
	statuses map[store.Location]store.Status
	// listened is when this process last showed that it runs. It is zero while the server is not heard.
	listened time.Time
}

func (s *Server) hearsayOf(name string) *hearsay {
	h, _ := s.hearsay.LoadOrStore(name, new(hearsay))
	return h.(*hearsay)
}

func (h *hearsay) hear(statuses []store.Status) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.listened.IsZero() {
		h.statuses, h.listened = map[store.Location]store.Status{}, time.Now()
	}
	for _, status := range statuses {
		h.statuses[status.Location] = status
	}
}

func (h *hearsay) paused() bool { return !h.listened.IsZero() && time.Since(h.listened) > longestPause }

// pulse is called often while the server is listened to. It returns false if the listening must start afresh.
func (h *hearsay) pulse() bool {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.paused() {
		return false
	}
	if !h.listened.IsZero() {
		h.listened = time.Now()
	}
	return true
}

func (h *hearsay) hangUp() {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.paused() {
		h.statuses = nil
	}
	h.listened = time.Time{}
}

// of returns a table's locations, and whether it is known that there were no others.
func (h *hearsay) of(namespace, table string) (statuses []store.Status, complete bool) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	for l, status := range h.statuses {
		if l.Namespace == namespace && l.Table == table {
			statuses = append(statuses, status)
		}
	}
	return statuses, h.statuses != nil && !h.paused()
}

// Survey implements link.Surveyor. Another server is ahead if it has told of rows that belong here and are not here yet,
// or if it is in the same group and has not been heard.
func (s *Server) Survey(_ context.Context, namespace, table string) (survey link.Survey, err error) {
	c := s.network.Source.Current()
	own := c.ImportServer(s.name)
	for _, other := range c.ImportServers {
		if own == nil || other == own {
			continue
		}
		statuses, complete := s.hearsayOf(other.Name).of(namespace, table)
		ahead := !complete && own.FailoverGroup != "" && own.FailoverGroup == other.FailoverGroup
		for _, theirs := range statuses {
			_, here, _ := s.fullest(theirs.Location)
			ahead = ahead || here.State != store.Dropped && here.Whole() < theirs.Whole() && s.accepts(theirs.Location)
		}
		if ahead {
			survey.Ahead = append(survey.Ahead, other.Name)
		}
	}
	survey.Statuses, err = s.list(namespace, table)
	return survey, err
}
