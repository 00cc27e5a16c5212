package admin

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"deephavengo/engine/fault"
	"deephavengo/engine/waits"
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

// edit is Store.Edit that refuses to leave rows where no import server will find them.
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
		uprooted := slices.DeleteFunc(slices.Clone(staying), func(server *config.ImportServer) bool {
			return slices.ContainsFunc(after.Storages, func(kept config.Storage) bool { return kept.Root == server.Storage.Root })
		})
		if len(leaving)+len(uprooted) == 0 {
			return nil
		}
		source, err := sources.Open(s.ctx, s.Address, silent)
		if err != nil {
			return err
		}
		defer source.Close() //nolint:errcheck // only read
		network := link.NewNetwork(source, silent.Log)
		defer network.Close()
		return errors.Join(s.checkCopied(network, leaving, staying), s.checkMovable(network, uprooted, after))
	})
}

// checkMovable is for servers whose root is no longer named. One that runs moves its rows; one that starts later would
// not know where they are.
func (s *session) checkMovable(network *link.Network, uprooted []*config.ImportServer, after *config.Config) error {
	for _, server := range uprooted {
		if _, err := s.ask(network, server); err == nil {
			continue
		}
		copies := map[store.Location]int64{}
		for _, status := range onDisk(after.ImportServer(server.Name)) {
			copies[status.Location] = status.Rows
		}
		for _, own := range onDisk(server) {
			if rows, copied := copies[own.Location]; !copied || rows < own.Rows {
				return fault.Input("%s does not answer, and would not find its rows in %s when it starts. Keep a storage with "+
					"that dbRoot until it has moved them, or pass --abandon", server.Name, server.Storage.Root)
			}
		}
	}
	return nil
}

func (s *session) checkCopied(network *link.Network, leaving, staying []*config.ImportServer) error {
	for _, server := range leaving {
		sole := s.holdings(network, server)
		for look := 0; look < looks && len(sole) > 0 && waits.Sleep(s.ctx, lookEvery); look++ {
			copies := map[store.Location]store.Status{}
			for _, other := range staying {
				for _, status := range s.holdings(network, other) {
					copies[status.Location] = status.Join(copies[status.Location])
				}
			}
			sole = slices.DeleteFunc(sole, func(own store.Status) bool {
				return copies[own.Location].State == store.Dropped || copies[own.Location].Rows >= own.Whole()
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
	if statuses, err := s.ask(network, server); err == nil {
		return statuses
	}
	return onDisk(server)
}

func (s *session) ask(network *link.Network, server *config.ImportServer) ([]store.Status, error) {
	ctx, cancel := context.WithTimeout(s.ctx, answerTime)
	defer cancel()
	return link.List(ctx, network.Server(server.Name), "", "")
}

func onDisk(server *config.ImportServer) (statuses []store.Status) {
	found, _ := store.Checkpoints(server.Storage.Root)
	for _, k := range found {
		if k.Server == store.Escape(server.Name) {
			statuses = append(statuses, k.Status)
		}
	}
	return statuses
}
