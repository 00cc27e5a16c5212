package etcd

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"deephavengo/engine/fault"
	"deephavengo/engine/waits"
	"deephavengo/routing/config"
)

// probeEvery is how soon an outage is noticed: a watch waits through one in silence.
const probeEvery = 2 * time.Second

type source struct {
	*Store
	*config.Latest
	cached string
	values values
}

func isSilence(err error) bool {
	code := status.Code(err)
	var own interface{ Code() codes.Code } // such as a member's that has no leader
	if errors.As(err, &own) {
		code = own.Code()
	}
	return errors.Is(err, context.DeadlineExceeded) || code == codes.Unavailable || code == codes.DeadlineExceeded
}

// Open watches the configuration. If etcd is silent or holds a bad one, it starts on the last good one that a process
// of this user has seen.
func Open(ctx context.Context, address Address, log *slog.Logger) (config.Source, error) {
	s := &source{Store: NewStore(address, log), Latest: &config.Latest{Log: log}}
	c, err := s.read(ctx)
	switch {
	case errors.Is(err, errSilent) && s.recall():
		s.Reached(err)
		s.values.stale.Store(true)
		err = nil
	case err == nil && c.Documents.Routing == "":
		err = fault.Input("etcd at %s has no routing configuration: store one with `dhconfig routing import`", address)
	case err == nil:
		if err = s.adopt(c); err != nil && s.recall() {
			_, err = s.adopt(c), nil // logs the refusal
		}
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	go s.follow()
	return s, nil
}

func (s *source) follow() {
	for s.life.Err() == nil {
		c, err := s.read(s.life)
		if err == nil {
			_ = s.adopt(c) // Latest logs it
			s.awaitChange(c.revision)
		} else if s.life.Err() == nil {
			s.Reached(err)
			s.values.stale.Store(true)
			waits.Sleep(s.life, retryEvery)
		}
	}
}

// awaitChange leaves the reading to its caller, so compaction, a restored backup and an expired token need no care.
func (s *source) awaitChange(revision int64) {
	ctx, cancel := context.WithCancel(s.life)
	defer cancel()
	go func() {
		defer cancel()
		for waits.Sleep(ctx, probeEvery) {
			if response, err := s.get(ctx, editKey); err != nil || response.Header.Revision < revision {
				return
			}
		}
	}()
	changes := s.client.Watch(clientv3.WithRequireLeader(ctx), s.address.prefix, clientv3.WithPrefix(), clientv3.WithRev(revision+1))
	if response := <-changes; len(response.Events) == 0 {
		waits.Sleep(ctx, retryEvery)
	}
}

func (s *source) adopt(c contents) error {
	s.values.replace(c.Values)
	if err := s.Offer(c.Documents, c.Registered); err != nil {
		return err
	}
	text, _ := json.Marshal(c) // plain fields
	if path := s.cachePath(); path != "" && string(text) != s.cached {
		s.cached = string(text)
		if err := config.WriteFile(path, s.cached, 0o600); err != nil {
			s.Log.Warn("cannot keep the configuration for a start without etcd", "error", err)
		}
	}
	return nil
}

func (s *source) recall() bool {
	var c contents
	text, err := os.ReadFile(s.cachePath())
	if err != nil || json.Unmarshal(text, &c) != nil || c.Version != 1 {
		return false
	}
	s.values.replace(c.Values)
	return s.Offer(c.Documents, c.Registered) == nil
}

func (s *source) cachePath() string {
	folder := s.address.cache
	if folder == "" {
		home, err := os.UserCacheDir()
		if err != nil {
			return ""
		}
		folder = filepath.Join(home, "deephaven_go")
	}
	sum := sha256.Sum256([]byte(s.address.String()))
	return filepath.Join(folder, "routing-"+hex.EncodeToString(sum[:8])+".json")
}
