package admin

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"deephavengo/engine/fault"
	"deephavengo/routing/config"
	"deephavengo/routing/config/sources"
	"deephavengo/routing/link"
	"deephavengo/routing/store"
)

const (
	// answerTime is how long an import server has to list its locations.
	answerTime = 3 * time.Second
	// The servers that stay get this many looks, since rows on their way reach one server before another.
	looks, lookEvery = 5, 100 * time.Millisecond
)

var silent = sources.Options{Log: slog.New(slog.DiscardHandler)}

// edit is Store.Edit that refuses to remove an import server which has the only copy of some rows.
func (s *session) edit(change func(*config.Documents) error) error {
	return s.store.Edit(s.ctx, func(d *config.Documents) error {
		before, invalid := config.Parse(*d, s.folder)
		if err := change(d); err != nil || invalid != nil || s.Abandon {
			return err
		}
		after, err := config.Parse(*d, s.folder)
		if err != nil {
			return err
		}
		var leaving, staying []*config.ImportServer
		for _, server := range before.ImportServers {
			if after.ImportServer(server.Name) == nil {
				leaving = append(leaving, server)
			} else {
				staying = append(staying, server)
			}
		}
		if len(leaving) == 0 {
			return nil
		}
		return s.checkCopied(leaving, staying)
	})
}

func (s *session) checkCopied(leaving, staying []*config.ImportServer) error {
	source, err := sources.Open(s.ctx, s.Address, silent)
	if err != nil {
		return err
	}
	defer source.Close() //nolint:errcheck // only read
	network := link.NewNetwork(source, silent.Log)
	defer network.Close()
	for _, server := range leaving {
		sole := s.holdings(network, server)
		for look := 0; look < looks && len(sole) > 0 && config.Sleep(s.ctx, lookEvery); look++ {
			copies := map[store.Location]store.Status{}
			for _, other := range staying {
				for _, status := range s.holdings(network, other) {
					copies[status.Location] = status.Join(copies[status.Location])
				}
			}
			sole = slices.DeleteFunc(sole, func(own store.Status) bool {
				return copies[own.Location].State == store.Dropped || copies[own.Location].Rows >= own.Rows
			})
		}
		if len(sole) > 0 {
			return fault.Input("%s has rows that no other import server has, such as those of %v. Keep it with "+
				"`filters: {whereTableKey: \"false\"}` until the others have fetched them, or pass --abandon", server.Name, sole[0].Location)
		}
	}
	return s.ctx.Err()
}

// holdings asks a server for its locations, or else looks at its storage. It is empty if neither can be reached.
func (s *session) holdings(network *link.Network, server *config.ImportServer) []store.Status {
	ctx, cancel := context.WithTimeout(s.ctx, answerTime)
	defer cancel()
	statuses, err := link.List(ctx, network.Server(server.Name), "", "")
	if err != nil {
		found, _ := store.Checkpoints(server.Storage.Root)
		for _, k := range found {
			if k.Server == store.Escape(server.Name) {
				statuses = append(statuses, k.Status)
			}
		}
	}
	return statuses
}
