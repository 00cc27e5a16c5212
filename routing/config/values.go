package config

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"deephavengo/engine/fault"
)

// Values is a small store that all processes share, for schemas. A key is names joined by slashes. Reads are fresh
// while the store is up, and otherwise as last seen.
type Values interface {
	// Get returns nil for an absent key.
	Get(ctx context.Context, key string) ([]byte, error)
	// Keys returns, sorted, the keys that start with the prefix, which has at least one slash.
	Keys(ctx context.Context, prefix string) ([]string, error)
	// Update replaces a value in one step, and may call change more than once. nil stands for no value.
	Update(ctx context.Context, key string, change func(old []byte) ([]byte, error)) error
}

func (f Folder) pathOf(key string) (string, error) {
	if !fs.ValidPath(key) {
		return "", fault.Input("%.140q is not a name", key)
	}
	return filepath.Join(string(f), key), nil
}

// Get implements Values, with a file KEY.json.
func (f Folder) Get(_ context.Context, key string) ([]byte, error) {
	file, err := f.pathOf(key)
	if err != nil {
		return nil, err
	}
	value, err := os.ReadFile(file + ".json")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Input("%w", err)
	}
	return value, nil
}

// Keys implements Values.
func (f Folder) Keys(_ context.Context, prefix string) (keys []string, err error) {
	err = fs.WalkDir(os.DirFS(string(f)), path.Dir(prefix), func(name string, _ fs.DirEntry, err error) error {
		if key, ok := strings.CutSuffix(name, ".json"); ok && strings.HasPrefix(key, prefix) {
			keys = append(keys, key)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fault.Input("%w", err)
		}
		return nil
	})
	slices.Sort(keys)
	return keys, err
}

// Update implements Values.
func (f Folder) Update(ctx context.Context, key string, change func(old []byte) ([]byte, error)) error {
	unlock, err := f.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	old, err := f.Get(ctx, key)
	if err != nil {
		return err
	}
	value, err := change(old)
	if err != nil || bytes.Equal(old, value) {
		return err
	}
	if file := filepath.Join(string(f), key+".json"); value == nil {
		err = os.Remove(file)
	} else {
		err = WriteFile(file, string(value), 0o644)
	}
	if err != nil {
		return fault.Input("%w", err)
	}
	return nil
}
