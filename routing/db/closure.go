package db

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"deephavengo/engine/waits"
	"deephavengo/routing/link"
	"deephavengo/routing/store"
)

const (
	// settleTime is how long a server gets to answer. Sealed locations hold up their writers, so this ends.
	settleTime = 20 * time.Second
	// graceTime lets the live tables of other processes read a closed location's last rows before it is dropped.
	graceTime = 300 * time.Millisecond
)

// closure is locations that take no more rows, at any server.
type closure struct {
	network *link.Network
	closed  []store.Status
	// servers has those that hold or accept each location, and fullest one that has all its rows.
	servers map[store.Location][]string
	fullest map[store.Location]store.Holder
	dropAt  time.Time
}

// closeLocations closes those of a partition, or of all if that is empty. Every import server must answer, since one
// that is down may have rows that no other has.
func closeLocations(ctx context.Context, n *link.Network, namespace, name, partition string) (*closure, error) {
	c, current := &closure{network: n, servers: map[store.Location][]string{}, fullest: map[store.Location]store.Holder{}}, n.Source.Current()
	known, kept, grace := map[store.Location]store.Status{}, map[store.Location]bool{}, time.Duration(0)
	for _, server := range current.ImportServers {
		call, cancel := context.WithTimeout(ctx, settleTime)
		statuses, err := link.List(call, n.Server(server.Name), namespace, name)
		if cancel(); err != nil {
			return nil, fmt.Errorf("this needs an answer from every import server, and %s gave none: %w", server.Name, err)
		}
		for _, s := range statuses {
			if partition == "" || s.Partition == partition {
				known[s.Location], c.servers[s.Location] = s.Join(known[s.Location]), append(c.servers[s.Location], server.Name)
				kept[s.Location] = kept[s.Location] || s.Rows > 0
			}
		}
		if server.Endpoint != nil {
			grace = graceTime
		}
	}
	for _, l := range slices.SortedFunc(maps.Keys(known), store.Location.Compare) {
		if !kept[l] {
			continue
		}
		for _, server := range current.Acceptors(link.Locate(current, l)) {
			if !slices.Contains(c.servers[l], server.Name) {
				c.servers[l] = append(c.servers[l], server.Name)
			}
		}
		// Once sealed it must be closed, so an interrupt has to wait.
		status, err := c.settle(context.WithoutCancel(ctx), store.Status{Location: l, State: store.Sealed})
		if err == nil && status.State == store.Sealed {
			status.State, status.Final = store.Closed, store.Ending{Progress: status.Progress, At: time.Now()}
		}
		if err == nil {
			status, err = c.settle(context.WithoutCancel(ctx), status)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		c.closed, c.dropAt = append(c.closed, status), time.Now().Add(grace)
	}
	return c, nil
}

// settle raises a location's state at all its servers, and returns what they know together.
func (c *closure) settle(ctx context.Context, to store.Status) (store.Status, error) {
	ctx, cancel := context.WithTimeout(ctx, settleTime)
	defer cancel()
	joined := store.Status{Location: to.Location}
	for _, name := range c.servers[to.Location] {
		status, err := c.network.Server(name).Settle(ctx, to)
		if err != nil {
			return joined, fmt.Errorf("%v is not %v yet; run this again: %w", to.Location, to.State, err)
		}
		if status.Rows > joined.Rows {
			c.fullest[to.Location] = c.network.Server(name)
		}
		joined = joined.Join(status)
	}
	return joined, nil
}

func (c *closure) drop(ctx context.Context) error {
	if !waits.Sleep(ctx, time.Until(c.dropAt)) {
		return ctx.Err()
	}
	for _, to := range c.closed {
		to.State = store.Dropped
		if _, err := c.settle(ctx, to); err != nil {
			return err
		}
	}
	return nil
}
