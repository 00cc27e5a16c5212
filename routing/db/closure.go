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

// graceTime lets the live tables of other processes read a closed location's last rows before it is dropped.
const graceTime = 300 * time.Millisecond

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
		call, cancel := context.WithTimeout(ctx, link.SettleTime)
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
		status, fullest, err := n.CloseLocation(ctx, c.servers[l], l)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		c.closed, c.fullest[l], c.dropAt = append(c.closed, status), fullest, time.Now().Add(grace)
	}
	return c, nil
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
		if _, _, err := c.network.Settle(ctx, c.servers[to.Location], to); err != nil {
			return err
		}
	}
	return nil
}
