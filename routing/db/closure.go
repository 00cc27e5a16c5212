package db

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/table"
	"deephavengo/engine/waits"
	"deephavengo/routing/block"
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
			status.State, status.Final = store.Closed, store.Ending{Progress: status.Finished(), At: time.Now()}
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

// withRows lists the locations that have rows and are not dropped.
func (c *closure) withRows() []store.Status {
	return slices.DeleteFunc(slices.Clone(c.closed), func(s store.Status) bool { return s.State != store.Closed || s.Final.Rows == 0 })
}

// load returns the reader's columns of some of the locations. It fails if they have other columns.
func (c *closure) load(call context.Context, r *reader, statuses []store.Status) (*table.Table, error) {
	var stretches []*stretch
	for _, status := range statuses {
		stretches = append(stretches, stretchesOf(status.Location, status.Final.Rows, len(r.columns))...)
	}
	packed, count, err := r.load(exec.From(call), r.columns, stretches, func(s *stretch, each func(block.Block) error) error {
		return c.fullest[s.Location].Read(call, s.Range, func(b block.Block) error {
			for _, own := range b.Columns() {
				if !slices.Contains(r.columns, own) {
					return fault.Input("the column %s of %v would be lost: the schema does not have it as %v", own.Name, s.Location, own.Type)
				}
			}
			return each(b)
		})
	})
	if err != nil {
		return nil, err
	}
	return table.Flat(count, block.Names(r.columns), packed, table.Describe("stored rows")), nil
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
