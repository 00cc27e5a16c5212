package kafka

import (
	"context"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Connection is a client for packages that speak to Kafka themselves.
type Connection = connection

// Dial makes a client from the properties for connecting and for security.
func Dial(config map[string]string, options ...kgo.Opt) (*Connection, error) {
	return connect(newProperties(config), options...)
}

// Ask makes requests within default.api.timeout.ms, and explains their failure.
func (c *connection) Ask(ctx context.Context, requests func(context.Context) error) error {
	bounded, cancel := context.WithTimeout(ctx, c.patience)
	defer cancel()
	return c.explain(requests(bounded))
}
