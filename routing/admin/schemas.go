package admin

import (
	"errors"
	"fmt"

	"deephavengo/connect/disk"
	"deephavengo/routing/config/sources"
	"deephavengo/routing/schema"
)

// copySchemas defines the tables of another configuration, as when a folder's moves to etcd.
func (s *session) copySchemas() (_ string, err error) {
	from, err := sources.OpenExisting(s.ctx, s.From, silent)
	if err != nil {
		return "", err
	}
	defer disk.CloseInto(&err, from)
	to, err := sources.OpenExisting(s.ctx, s.Address, silent)
	if err != nil {
		return "", err
	}
	defer disk.CloseInto(&err, to)
	names, err := schema.Names(s.ctx, from)
	for _, name := range names {
		defined, failure := schema.Get(s.ctx, from, name[0], name[1])
		if failure == nil {
			failure = schema.Add(s.ctx, to, name[0], name[1], defined)
		}
		err = errors.Join(err, failure)
	}
	return fmt.Sprintf("Schemas copied: %d.\n", len(names)), err
}
