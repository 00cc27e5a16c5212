package link

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"deephavengo/routing/store"
)

// SettleTime is how long a server gets to answer. Sealed locations hold up their writers, so this ends.
const SettleTime = 20 * time.Second

// Settle raises a location's state at some servers. It returns what they know together, and one with the most rows.
func (n *Network) Settle(ctx context.Context, servers []string, to store.Status) (_ store.Status, fullest store.Holder, _ error) {
	ctx, cancel := context.WithTimeout(ctx, SettleTime)
	defer cancel()
	joined := store.Status{Location: to.Location}
	for _, name := range servers {
		status, err := n.Server(name).Settle(ctx, to)
		if err != nil {
			return joined, nil, fmt.Errorf("%v is not %v yet; run this again: %w", to.Location, to.State, err)
		}
		if status.Rows > joined.Rows {
			fullest = n.Server(name)
		}
		joined = joined.Join(status)
	}
	return joined, fullest, nil
}

// CloseLocation ends a location after its last whole append, and returns what Settle does.
func (n *Network) CloseLocation(ctx context.Context, servers []string, l store.Location) (store.Status, store.Holder, error) {
	ctx = context.WithoutCancel(ctx) // once sealed it must be closed, so an interrupt has to wait
	status, _, err := n.Settle(ctx, servers, store.Status{Location: l, State: store.Sealed})
	if err != nil {
		return status, nil, err
	}
	if status.State == store.Sealed {
		status.State, status.Final = store.Closed, store.Ending{Progress: status.Finished(), At: time.Now()}
	}
	return n.Settle(ctx, servers, status)
}

// DropUnfinished is for a new writer whose source may not repeat what the servers have after Resume: a part of an append,
// which would stand in for the next rows. If there is one it closes the location, and the caller opens another writer.
func (w *Writer) DropUnfinished(ctx context.Context) (closed bool, err error) {
	w.mutex.Lock()
	l, servers := w.location, slices.Sorted(maps.Keys(w.targets))
	cut := slices.ContainsFunc(servers, func(name string) bool { return w.targets[name].rows > max(w.next-w.base, 0) })
	w.mutex.Unlock()
	if cut {
		_, _, err = w.network.CloseLocation(ctx, servers, l)
	}
	return cut && err == nil, err
}
