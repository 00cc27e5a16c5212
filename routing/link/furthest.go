package link

import (
	"context"
	"time"

	"deephavengo/routing/config"
	"deephavengo/routing/store"
)

// Furthest asks servers how far they have a location, with the generations after it, and returns the most that any
// says within a time limit.
func (n *Network) Furthest(ctx context.Context, servers []*config.ImportServer, l store.Location, limit time.Duration) (most store.Progress) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	answers := make(chan store.Progress)
	for _, s := range servers {
		go func() { answers <- progressAt(ctx, n.Server(s.Name), l) }()
	}
	for range servers {
		if p := <-answers; p.Rows > most.Rows {
			most = p
		}
	}
	return most
}

func progressAt(ctx context.Context, server Server, l store.Location) (total store.Progress) {
	for ; ; l.Generation++ {
		status, err := server.Append(ctx, l, nil)
		if err != nil {
			return total
		}
		p := status.Finished()
		if status.State >= store.Closed {
			p = status.Final.Progress
		}
		if p.Source != nil {
			total.Source, total.SourceRows = p.Source, total.Rows+p.SourceRows
		}
		if total.Rows += p.Rows; status.State < store.Closed {
			return total
		}
	}
}
