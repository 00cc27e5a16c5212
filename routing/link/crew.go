package link

import (
	"context"
	"sync"
)

// Crew keeps one goroutine running for each of a changing set of names. Its zero value is ready.
type Crew[Name comparable] struct {
	stops   map[Name]context.CancelFunc
	running sync.WaitGroup
}

// Keep stops the goroutines of other names, and for each new name runs what start returns.
func (c *Crew[Name]) Keep(ctx context.Context, names []Name, start func(Name) func(context.Context)) {
	kept := map[Name]context.CancelFunc{}
	for _, name := range names {
		if stop := c.stops[name]; stop != nil {
			kept[name] = stop
		} else if kept[name] == nil {
			own, stop := context.WithCancel(ctx)
			run := start(name)
			kept[name] = stop
			c.running.Go(func() { run(own) })
		}
	}
	for name, stop := range c.stops {
		if kept[name] == nil {
			stop()
		}
	}
	c.stops = kept
}

// Wait returns when all goroutines have ended.
func (c *Crew[Name]) Wait() { c.running.Wait() }
