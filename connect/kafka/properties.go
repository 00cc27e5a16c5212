// Package kafka reads Kafka topics into live tables and writes tables to topics, on franz-go.
package kafka

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/waits"
)

// properties reads a client's settings under their usual names. The first wrong one is kept in err.
type properties struct {
	given  map[string]string
	unread map[string]string
	err    error
}

func newProperties(given map[string]string) *properties {
	return &properties{given: given, unread: maps.Clone(given)}
}

func (p *properties) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fault.Input(format, args...)
	}
}

func (p *properties) text(name, fallback string) string {
	delete(p.unread, name)
	if value, found := p.given[name]; found {
		return value
	}
	return fallback
}

func (p *properties) number(name string, fallback int32) int32 {
	text := p.text(name, strconv.Itoa(int(fallback)))
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 0 {
		p.fail("%s must be a whole number from 0 to 2147483647, not %q", name, text)
	}
	return int32(n)
}

func (p *properties) millis(name string, fallback int32) time.Duration {
	return time.Duration(p.number(name, fallback)) * time.Millisecond
}

// choice returns one of the choices, whatever the case in which it was given. The first is the default.
func (p *properties) choice(name string, choices ...string) string {
	text := p.text(name, choices[0])
	at := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, text) })
	if at < 0 {
		p.fail("%s must be one of %s, not %q", name, strings.Join(choices, ", "), text)
	}
	return choices[max(at, 0)]
}

func (p *properties) flag(name string, fallback bool) bool {
	return p.choice(name, strconv.FormatBool(fallback), strconv.FormatBool(!fallback)) == "true"
}

// connection is a client with what its errors need.
type connection struct {
	*kgo.Client
	admin   *kadm.Client
	servers string
	// patience bounds each request that a caller waits for.
	patience time.Duration
	// refusal is the last failure to connect, which says more than a timeout does.
	refusal atomic.Pointer[error]
}

// connect is the last to read the properties, and warns of those that nothing has read.
func connect(p *properties, options ...kgo.Opt) (*connection, error) {
	c := &connection{servers: p.text("bootstrap.servers", ""), patience: p.millis("default.api.timeout.ms", 60_000)}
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
func (c *connection) OnBrokerConnect(_ kgo.BrokerMetadata, _ time.Duration, _ net.Conn, err error) {
	if !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded) {
		c.refusal.Store(&err)
	}
}

// ask makes requests for a caller who waits.
func (c *connection) ask(ctx *exec.Context, requests func(context.Context) error) error {
	return waits.Abandon(ctx, func(bounded context.Context) error {
		bounded, cancel := context.WithTimeout(bounded, c.patience)
		defer cancel()
		return c.explain(requests(bounded))
	})
}

func (c *connection) explain(err error) error {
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
	c, err := connect(newProperties(config))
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
