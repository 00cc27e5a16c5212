package etcd

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"deephavengo/engine/fault"
	"deephavengo/engine/waits"
	"deephavengo/routing/config"
)

const (
	mainKey     = "config/routing"
	serversKey  = "config/dis/"
	registryKey = "registry/"
	valuesKey   = "values/"
	// editKey is written by every edit. A comparison of the documents' own revisions would miss a deletion.
	editKey = "config/edited"
	// leaseSeconds is how long a dead service stays listed. Readers fail over when its connections drop, not by this.
	leaseSeconds = 5
)

// Store implements config.Store. It connects when first used.
type Store struct {
	address Address
	log     *slog.Logger
	life    context.Context
	end     context.CancelFunc
	leases  sync.WaitGroup

	lock   sync.Mutex
	client *clientv3.Client
}

// NewStore returns a store for the caller to close.
func NewStore(address Address, log *slog.Logger) *Store {
	life, end := context.WithCancel(context.Background())
	return &Store{address: address, log: log, life: life, end: end}
}

func (s *Store) connection() (_ *clientv3.Client, err error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.client == nil {
		if err = s.life.Err(); err == nil {
			s.client, err = s.address.connect(context.WithoutCancel(s.life))
		}
	}
	return s.client, err
}

// errSilent marks a failure that is not etcd's own answer.
var errSilent = errors.New("no answer; check that it runs, and the address and the certificates")

// ask makes one request, with a time limit.
func ask[T any](ctx context.Context, s *Store, request func(context.Context, *clientv3.Client) (T, error)) (answer T, err error) {
	client, err := s.connection()
	if err == nil {
		limited, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		answer, err = request(limited, client)
	}
	if err == nil {
		return answer, nil
	}
	if isSilence(err) {
		err = errSilent
	}
	return answer, fault.Input("etcd at %s: %w", s.address, err)
}

func (s *Store) get(ctx context.Context, key string, options ...clientv3.OpOption) (*clientv3.GetResponse, error) {
	return ask(ctx, s, func(ctx context.Context, client *clientv3.Client) (*clientv3.GetResponse, error) {
		return client.Get(ctx, s.address.prefix+key, options...)
	})
}

func (s *Store) swap(ctx context.Context, condition clientv3.Cmp, writes ...clientv3.Op) (done bool, err error) {
	response, err := ask(ctx, s, func(ctx context.Context, client *clientv3.Client) (*clientv3.TxnResponse, error) {
		return client.Txn(ctx).If(condition).Then(writes...).Commit()
	})
	return err == nil && response.Succeeded, err
}

// contents is everything under the prefix at one revision.
type contents struct {
	Version    int                        `json:"version"`
	Documents  config.Documents           `json:"documents"`
	Registered map[string]config.Endpoint `json:"registered"`
	Values     map[string][]byte          `json:"values"`
	revision   int64
}

func (s *Store) read(ctx context.Context) (contents, error) {
	c := contents{Version: 1, Documents: config.Documents{}.Clone(), Registered: map[string]config.Endpoint{}, Values: map[string][]byte{}}
	response, err := s.get(ctx, "", clientv3.WithPrefix())
	if err != nil {
		return c, err
	}
	c.revision = response.Header.Revision
	for _, pair := range response.Kvs {
		key := strings.TrimPrefix(string(pair.Key), s.address.prefix)
		var e config.Endpoint
		if key == mainKey {
			c.Documents.Routing = string(pair.Value)
		} else if name, ok := strings.CutPrefix(key, serversKey); ok {
			c.Documents.ImportServers[name] = string(pair.Value)
		} else if name, ok := strings.CutPrefix(key, registryKey); ok && json.Unmarshal(pair.Value, &e) == nil {
			c.Registered[name] = e
		} else if name, ok := strings.CutPrefix(key, valuesKey); ok {
			c.Values[name] = pair.Value
		}
	}
	return c, nil
}

// Read implements config.Store.
func (s *Store) Read(ctx context.Context) (config.Documents, error) {
	c, err := s.read(ctx)
	return c.Documents, err
}

// Registered implements config.Store.
func (s *Store) Registered(ctx context.Context) (map[string]config.Endpoint, error) {
	c, err := s.read(ctx)
	return c.Registered, err
}

// Edit implements config.Store.
func (s *Store) Edit(ctx context.Context, change func(*config.Documents) error) error {
	for {
		before, err := s.read(ctx)
		if err != nil {
			return err
		}
		after := before.Documents.Clone()
		if err := change(&after); err != nil {
			return err
		}
		if _, err := config.Parse(after, ""); err != nil || after.Equal(before.Documents) {
			return err
		}
		untouched := clientv3.Compare(clientv3.ModRevision(s.address.prefix+"config/").WithPrefix(), "<", before.revision+1)
		if done, err := s.swap(ctx, untouched, s.writes(before.Documents, after)...); err != nil || done {
			return err
		}
	}
}

func (s *Store) writes(before, after config.Documents) []clientv3.Op {
	prefix := s.address.prefix
	writes := []clientv3.Op{clientv3.OpPut(prefix+editKey, time.Now().UTC().Format(time.RFC3339))}
	if after.Routing != before.Routing {
		writes = append(writes, clientv3.OpPut(prefix+mainKey, after.Routing))
	}
	for name, text := range after.ImportServers {
		if text != before.ImportServers[name] {
			writes = append(writes, clientv3.OpPut(prefix+serversKey+name, text))
		}
	}
	for name := range before.ImportServers {
		if _, kept := after.ImportServers[name]; !kept {
			writes = append(writes, clientv3.OpDelete(prefix+serversKey+name))
		}
	}
	return writes
}

// Register implements config.Store. It returns at once, and keeps trying while etcd is down.
func (s *Store) Register(ctx context.Context, name string, e config.Endpoint) error {
	text, _ := json.Marshal(e) // plain fields
	ctx, cancel := context.WithCancel(ctx)
	forget := context.AfterFunc(s.life, cancel)
	s.leases.Go(func() {
		defer forget()
		for warned := false; ctx.Err() == nil; waits.Sleep(ctx, retryEvery) {
			err := s.hold(ctx, registryKey+name, string(text))
			if err != nil && !warned && ctx.Err() == nil {
				s.log.Warn("cannot register the endpoint yet", "error", err)
			}
			warned = err != nil
		}
	})
	return nil
}

// hold keeps a key until ctx ends, or the lease or the key is lost. A second process of the same name takes the key with it.
func (s *Store) hold(ctx context.Context, key, value string) error {
	lease, err := ask(ctx, s, func(ctx context.Context, client *clientv3.Client) (*clientv3.LeaseGrantResponse, error) {
		lease, err := client.Grant(ctx, leaseSeconds)
		if err == nil {
			_, err = client.Put(ctx, s.address.prefix+key, value, clientv3.WithLease(lease.ID))
		}
		return lease, err
	})
	if err != nil {
		return err
	}
	renewing, stop := context.WithCancel(ctx)
	defer stop()
	renewals, err := s.client.KeepAlive(renewing, lease.ID)
	if err != nil {
		return err
	}
	for range renewals {
		if found, err := s.get(ctx, key); err == nil && len(found.Kvs) == 0 {
			break
		}
	}
	if ctx.Err() != nil {
		farewell, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_, _ = s.client.Revoke(farewell, lease.ID) // else it expires
	}
	return nil
}

// Close withdraws the registrations.
func (s *Store) Close() error {
	s.end()
	s.leases.Wait()
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.client != nil {
		_ = s.client.Close() // it reports the cancelling of its own context
	}
	return nil
}
