package config

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"deephavengo/engine/fault"
)

// ClusterKey returns the key that all processes of a cluster share: DH_ROUTING_KEY, or else one that is made on first
// use in a file that only this user can read.
func ClusterKey() (string, error) {
	if key := strings.TrimSpace(os.Getenv("DH_ROUTING_KEY")); key != "" {
		return key, nil
	}
	key, err := storedKey()
	if err != nil {
		return "", fault.Input("set DH_ROUTING_KEY to the cluster's key: %w", err)
	}
	return key, nil
}

func storedKey() (string, error) {
	folder, err := os.UserConfigDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(folder, "deephaven_go", "routing.key")
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		draft := path + "." + rand.Text()
		if err := WriteFile(draft, rand.Text(), 0o600); err != nil {
			return "", err
		}
		_ = os.Link(draft, path) // of processes that start together, the first wins
		_ = os.Remove(draft)
	}
	text, err := os.ReadFile(path)
	key := strings.TrimSpace(string(text))
	if err == nil && key == "" {
		err = errors.New(path + " is empty")
	}
	return key, err
}

// RootCerts returns, in PEM, the file that DH_ROUTING_CA names. Without one it returns "", for the system's roots.
func RootCerts() (string, error) {
	path := os.Getenv("DH_ROUTING_CA")
	if path == "" {
		return "", nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return "", fault.Input("DH_ROUTING_CA: %w", err)
	}
	return string(text), nil
}
