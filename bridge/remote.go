package main

import (
	"encoding/hex"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/table"
	"deephavengo/server/remote"
)

func init() {
	register("remote_dial", func(c *call) (any, error) {
		var config remote.Config
		c.decode(0, &config)
		return compute(c, func(ctx *exec.Context) (any, error) {
			client, err := remote.Dial(ctx, updateGraph, config)
			if err != nil {
				return nil, err
			}
			return handle{value: client, release: client.Release}, nil
		})
	})
	register("remote_close", func(c *call) (any, error) {
		client := clientOf(c)
		return nil, c.run(func(*exec.Context) error { client.Close(); return nil })
	})
	register("remote_snapshot", func(c *call) (any, error) {
		client, ticket := clientOf(c), argument(c, 1, ticketOf)
		return compute(c, func(ctx *exec.Context) (*table.Table, error) { return client.Snapshot(ctx, ticket) })
	})
	register("remote_subscribe", func(c *call) (any, error) {
		client, ticket := clientOf(c), argument(c, 1, ticketOf)
		return compute(c, func(ctx *exec.Context) (tuple, error) {
			s, err := client.Subscribe(ctx, ticket)
			if err != nil {
				return nil, err
			}
			return tuple{tableHandle(s.Table), handle{value: s}}, nil
		})
	})
	register("remote_is_stale", func(c *call) (any, error) {
		s := argument(c, 0, valueOf[*remote.Subscription])
		return c.err == nil && s.Stale(), nil
	})
}

func clientOf(c *call) *remote.Client { return argument(c, 0, valueOf[*remote.Client]) }

// ticketOf reads a ticket in hexadecimal.
func ticketOf(o object) ([]byte, error) {
	text, err := textOf(o)
	if err != nil {
		return nil, err
	}
	ticket, err := hex.DecodeString(text)
	if err != nil {
		return nil, fault.Input("wrong ticket: %w", err)
	}
	return ticket, nil
}
