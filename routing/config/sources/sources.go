// Package sources opens the routing configuration at an address: a folder, etcd://... or etcds://....
package sources

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"deephavengo/engine/fault"
	"deephavengo/routing/config"
	"deephavengo/routing/config/etcd"
)

// Options may be zero.
type Options struct {
	// Log hears of changes, refusals and outages.
	Log *slog.Logger
}

// IsFolder reports whether the address is a path. An etcd address that has lost a slash is none: as a folder's name, its
// password would show.
func IsFolder(address string) bool {
	return !strings.Contains(address, "://") && !strings.HasPrefix(address, "etcd:") && !strings.HasPrefix(address, "etcds:")
}

// Open watches the configuration until Close. ctx bounds only the opening.
func Open(ctx context.Context, address string, o Options) (config.Source, error) {
	log := cmp.Or(o.Log, slog.Default())
	if IsFolder(address) {
		return config.OpenFolder(address, log)
	}
	parsed, err := etcd.ParseAddress(address)
	if err != nil {
		return nil, err
	}
	return etcd.Open(ctx, parsed, log)
}

// OpenStore gives the documents alone, which may be missing or bad, and the folder that config.Parse takes for them.
func OpenStore(address string) (_ config.Store, folder string, err error) {
	if IsFolder(address) {
		folder, err = filepath.Abs(address)
		return config.Folder(folder), folder, err
	}
	parsed, err := etcd.ParseAddress(address)
	if err != nil {
		return nil, "", err
	}
	return etcd.NewStore(parsed, slog.Default()), "", nil
}

// OpenExisting is Open that does not start a configuration in a folder that has none.
func OpenExisting(ctx context.Context, address string, o Options) (config.Source, error) {
	if _, err := os.Stat(filepath.Join(address, config.MainDocument)); err != nil && IsFolder(address) {
		return nil, fault.Input("there is no routing configuration in %s: store one with `dhconfig routing import`", address)
	}
	return Open(ctx, address, o)
}
