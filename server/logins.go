package server

import (
	"crypto/sha256"
	"sync"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// login is one client's session. It lasts while it has a call running, and for a limited time after its last.
type login struct {
	token   string
	exports exports
	// ended is closed when the login expires or is closed.
	ended chan struct{}

	// The lock of logins guards the rest.
	calls   int
	resumed bool
	used    time.Time
	expiry  *time.Timer
}

type logins struct {
	sync.Mutex
	limits Limits
	// byToken is keyed by a hash, so that the time of a look-up tells nothing about a token.
	byToken map[[sha256.Size]byte]*login
	closed  bool
}

func hashed(token string) [sha256.Size]byte { return sha256.Sum256([]byte(token)) }

func (ls *logins) lifetime() time.Duration {
	return time.Duration(ls.limits.LoginMillis) * time.Millisecond
}

// begin returns a new login, which has one call running.
func (ls *logins) begin() (*login, error) {
	ls.Lock()
	defer ls.Unlock()
	if ls.closed || len(ls.byToken) >= ls.limits.Logins && !ls.makeRoom() {
		return nil, status.Errorf(codes.ResourceExhausted, "the server has its limit of %d logins", ls.limits.Logins)
	}
	l := &login{token: uuid.NewString(), ended: make(chan struct{}), calls: 1}
	l.exports.limit = ls.limits.Exports
	l.expiry = time.AfterFunc(ls.lifetime(), func() { ls.expire(l) })
	if ls.byToken == nil {
		ls.byToken = map[[sha256.Size]byte]*login{}
	}
	ls.byToken[hashed(l.token)] = l
	return l, nil
}

// makeRoom ends the oldest login that served a single call and holds nothing. A client that sends its key with every
// call leaves one behind each time.
func (ls *logins) makeRoom() bool {
	var oldest *login
	for _, l := range ls.byToken {
		if l.calls == 0 && !l.resumed && (oldest == nil || l.used.Before(oldest.used)) && l.exports.empty() {
			oldest = l
		}
	}
	if oldest != nil {
		ls.remove(oldest)
	}
	return oldest != nil
}

// resume returns the login of a token, with one more call running, or nil.
func (ls *logins) resume(token string) *login {
	ls.Lock()
	defer ls.Unlock()
	l := ls.byToken[hashed(token)]
	if l != nil {
		l.calls, l.resumed = l.calls+1, true
	}
	return l
}

// leave ends a call of l, which may be nil.
func (ls *logins) leave(l *login) {
	if l != nil {
		ls.Lock()
		defer ls.Unlock()
		l.calls, l.used = l.calls-1, time.Now()
	}
}

func (ls *logins) expire(l *login) {
	ls.Lock()
	defer ls.Unlock()
	switch left := ls.lifetime() - time.Since(l.used); {
	case ls.byToken[hashed(l.token)] == nil:
	case l.calls > 0:
		l.expiry.Reset(ls.lifetime())
	case left > 0:
		l.expiry.Reset(left)
	default:
		ls.remove(l)
	}
}

func (ls *logins) end(l *login) {
	ls.Lock()
	defer ls.Unlock()
	ls.remove(l)
}

func (ls *logins) remove(l *login) {
	if key := hashed(l.token); ls.byToken[key] != nil {
		delete(ls.byToken, key)
		l.expiry.Stop()
		close(l.ended)
		l.exports.close()
	}
}

func (ls *logins) close() {
	ls.Lock()
	defer ls.Unlock()
	ls.closed = true
	for _, l := range ls.byToken {
		ls.remove(l)
	}
}
