package etcd

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// values is the last seen of what is under PREFIX/values/.
type values struct {
	seen atomic.Pointer[map[string][]byte]
	// stale says that etcd is down, so that readers need not each wait to find out.
	stale atomic.Bool
}

func (v *values) replace(all map[string][]byte) {
	v.seen.Store(&all)
	v.stale.Store(false)
}

// fetch may return more than was asked for.
func (s *source) fetch(ctx context.Context, key string, options ...clientv3.OpOption) (map[string][]byte, error) {
	if s.values.stale.Load() {
		return *s.values.seen.Load(), nil
	}
	response, err := s.get(ctx, valuesKey+key, options...)
	if errors.Is(err, errSilent) {
		return *s.values.seen.Load(), nil
	} else if err != nil {
		return nil, err
	}
	found := map[string][]byte{}
	for _, pair := range response.Kvs {
		found[strings.TrimPrefix(string(pair.Key), s.address.prefix+valuesKey)] = pair.Value
	}
	return found, nil
}

func (s *source) Get(ctx context.Context, key string) ([]byte, error) {
	found, err := s.fetch(ctx, key)
	return found[key], err
}

func (s *source) Keys(ctx context.Context, prefix string) ([]string, error) {
	found, err := s.fetch(ctx, prefix, clientv3.WithPrefix(), clientv3.WithKeysOnly())
	return slices.DeleteFunc(slices.Sorted(maps.Keys(found)), func(key string) bool { return !strings.HasPrefix(key, prefix) }), err
}

func (s *source) Update(ctx context.Context, key string, change func(old []byte) ([]byte, error)) error {
	if s.values.stale.Load() { // a change that changes nothing needs no etcd
		old := (*s.values.seen.Load())[key]
		if value, err := change(old); err == nil && old != nil && bytes.Equal(old, value) {
			return nil
		}
	}
	for path := s.address.prefix + valuesKey + key; ; {
		response, err := s.get(ctx, valuesKey+key)
		if err != nil {
			return err
		}
		var old []byte
		var revision int64
		if len(response.Kvs) > 0 {
			old, revision = response.Kvs[0].Value, response.Kvs[0].ModRevision
		}
		value, err := change(old)
		if err != nil || bytes.Equal(old, value) {
			return err
		}
		write := clientv3.OpPut(path, string(value))
		if value == nil {
			write = clientv3.OpDelete(path)
		}
		if done, err := s.swap(ctx, clientv3.Compare(clientv3.ModRevision(path), "=", revision), write); err != nil || done {
			return err
		}
	}
}
