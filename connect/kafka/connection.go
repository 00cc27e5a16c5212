package kafka

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/waits"
)

// Connection is a client with what its errors need.
type Connection struct {
	*kgo.Client
	admin   *kadm.Client
	servers string
	// patience bounds each request that a caller waits for.
	patience time.Duration
	// refusal is the last failure to connect, which says more than a timeout does.
	refusal atomic.Pointer[error]
}

// Dial makes a client from the properties for connecting and for security.
func Dial(config map[string]string, options ...kgo.Opt) (*Connection, error) {
	return connect(newProperties(config), options...)
}

// connect is the last to read the properties, and warns of those that nothing has read.
func connect(p *properties, options ...kgo.Opt) (*Connection, error) {
	c := &Connection{servers: p.text("bootstrap.servers", ""), patience: p.millis("default.api.timeout.ms", 60_000)}
	seeds := strings.FieldsFunc(c.servers, func(r rune) bool { return r == ',' || r == ' ' })
	if len(seeds) == 0 {
		p.fail("the Kafka properties need bootstrap.servers")
	}
	options = slices.Concat(options, security(p), []kgo.Opt{
		kgo.SeedBrokers(seeds...), kgo.ClientID(p.text("client.id", "deephaven-go")), kgo.WithHooks(c),
		kgo.RequestTimeoutOverhead(p.millis("request.timeout.ms", 30_000)), kgo.DisableClientMetrics(),
		// The defaults would leave a table still for many seconds after a broker is back.
		kgo.MetadataMinAge(250 * time.Millisecond),
		kgo.RetryBackoffFn(func(tries int) time.Duration { return min(time.Duration(tries)*100*time.Millisecond, time.Second) }),
	})
	if p.err != nil {
		return nil, p.err
	}
	if len(p.unread) > 0 {
		slog.Warn("Kafka properties that have no effect: " + strings.Join(slices.Sorted(maps.Keys(p.unread)), ", "))
	}
	var err error
	if c.Client, err = kgo.NewClient(options...); err != nil {
		return nil, fault.Input("wrong Kafka properties: %w", err)
	}
	c.admin = kadm.NewClient(c.Client)
	return c, nil
}

// OnBrokerConnect implements kgo.HookBrokerConnect.
func (c *Connection) OnBrokerConnect(_ kgo.BrokerMetadata, _ time.Duration, _ net.Conn, err error) {
	if !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded) {
		c.refusal.Store(&err)
	}
}

// Ask makes requests within default.api.timeout.ms, and explains their failure.
func (c *Connection) Ask(ctx context.Context, requests func(context.Context) error) error {
	bounded, cancel := context.WithTimeout(ctx, c.patience)
	defer cancel()
	return c.explain(requests(bounded))
}

// ask is Ask for a caller who may be interrupted.
func (c *Connection) ask(ctx *exec.Context, requests func(context.Context) error) error {
	return waits.Abandon(ctx, func(call context.Context) error { return c.Ask(call, requests) })
}

func (c *Connection) explain(err error) error {
	if err == nil || errors.Is(err, fault.ErrInput) {
		return err
	}
	if refusal := c.refusal.Load(); refusal != nil && *refusal != nil && !errors.Is(err, *refusal) {
		err = fmt.Errorf("%w; last tried: %w", err, *refusal)
	}
	return fault.Input("Kafka at %s: %w", c.servers, err)
}

// Topics lists the topics that are not Kafka's own, in order.
func Topics(ctx *exec.Context, config map[string]string) ([]string, error) {
	c, err := Dial(config)
	if err != nil {
		return nil, err
	}
	defer func() { go c.Close() }()
	var topics kadm.TopicDetails
	err = c.ask(ctx, func(ctx context.Context) (err error) {
		topics, err = c.admin.ListTopics(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	return topics.Names(), nil
}
