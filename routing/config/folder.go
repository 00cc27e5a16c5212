package config

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"deephavengo/connect/disk"
	"deephavengo/engine/fault"
	"deephavengo/engine/waits"
)

// Default is the configuration of a new folder.
const Default = `# Where tables are stored and who serves them. Running processes follow changes to this file.
routing:
  version: 1
  storage:
    - {name: default, dbRoot: .}
  dataImportServers:
    # With no endpoint, it runs inside the process that opens this folder.
    embedded: {storage: default}
`

const (
	// Polling also works on network file systems, and however an editor replaces the file.
	pollEvery = 200 * time.Millisecond
	// settleTime is how long changed files must stay the same, so that one is not read in the middle of a save.
	settleTime = 30 * time.Millisecond
)

// Folder is a Store in routing.yaml, dis/NAME.yaml and registry/NAME.json. A registration counts while its process holds
// a lock on the file.
type Folder string

// Read implements Store. A missing main document is empty.
func (f Folder) Read(context.Context) (Documents, error) {
	text, err := os.ReadFile(filepath.Join(string(f), MainDocument))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Documents{}, fault.Input("%w", err)
	}
	documents := Documents{string(text), map[string]string{}}
	return documents, f.each("dis", ".yaml", func(name string, file *os.File) error {
		text, err := io.ReadAll(file)
		documents.ImportServers[name] = string(text)
		return err
	})
}

func (f Folder) each(folder, suffix string, visit func(name string, file *os.File) error) error {
	entries, err := os.ReadDir(filepath.Join(string(f), folder))
	for i := 0; i < len(entries) && (err == nil || errors.Is(err, fs.ErrNotExist)); i++ {
		if name, ok := strings.CutSuffix(entries[i].Name(), suffix); ok && !strings.HasPrefix(name, ".") {
			var file *os.File
			if file, err = os.Open(filepath.Join(string(f), folder, entries[i].Name())); err == nil {
				err = errors.Join(visit(name, file), file.Close())
			}
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fault.Input("%w", err)
	}
	return nil
}

// Registered implements Store.
func (f Folder) Registered(context.Context) (map[string]Endpoint, error) {
	registered := map[string]Endpoint{}
	return registered, f.each("registry", ".json", func(name string, file *os.File) error {
		var e Endpoint
		if syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil && json.NewDecoder(file).Decode(&e) == nil {
			registered[name] = e
		}
		return nil
	})
}

// Edit implements Store.
func (f Folder) Edit(ctx context.Context, change func(*Documents) error) error {
	unlock, err := f.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	before, err := f.Read(ctx)
	if err != nil {
		return err
	}
	after := before.Clone()
	if err := change(&after); err != nil {
		return err
	}
	if _, err := Parse(after, string(f)); err != nil {
		return err
	}
	return f.write(before, after)
}

func (f Folder) lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(string(f), 0o777); err != nil {
		return nil, fault.Input("%w", err)
	}
	file, err := os.OpenFile(filepath.Join(string(f), ".routing.lock"), os.O_CREATE|os.O_RDWR, 0o666)
	if err != nil {
		return nil, fault.Input("%w", err)
	}
	for errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		if !waits.Sleep(ctx, 5*time.Millisecond) {
			return nil, errors.Join(ctx.Err(), file.Close())
		}
	}
	return func() { _ = file.Close() }, nil
}

func (f Folder) write(before, after Documents) (err error) {
	if after.Routing != before.Routing {
		err = WriteFile(filepath.Join(string(f), MainDocument), after.Routing, 0o644)
	}
	for name, text := range after.ImportServers {
		if err == nil && text != before.ImportServers[name] {
			err = WriteFile(filepath.Join(string(f), "dis", name+".yaml"), text, 0o644)
		}
	}
	for name := range before.ImportServers {
		if _, kept := after.ImportServers[name]; err == nil && !kept {
			err = os.Remove(filepath.Join(string(f), "dis", name+".yaml"))
		}
	}
	if err != nil {
		return fault.Input("cannot write the configuration: %w", err)
	}
	return nil
}

// Register implements Store.
func (f Folder) Register(ctx context.Context, name string, e Endpoint) error {
	text, _ := json.Marshal(e) // plain fields
	var locked *os.File
	err := replace(filepath.Join(string(f), "registry", name+".json"), 0o644, func(draft *os.File) (err error) {
		if locked, err = os.OpenFile(draft.Name(), os.O_WRONLY, 0); err != nil {
			return err
		}
		_, err = draft.Write(text)
		return errors.Join(err, syscall.Flock(int(locked.Fd()), syscall.LOCK_EX))
	})
	if err != nil {
		_ = locked.Close()
		return fault.Input("cannot register %s: %w", name, err)
	}
	context.AfterFunc(ctx, func() { _ = locked.Close() })
	return nil
}

// Close implements Store.
func (Folder) Close() error { return nil }

// WriteFile replaces a file in one step. A new one gets that mode.
func WriteFile(path, text string, mode fs.FileMode) error {
	return replace(path, mode, func(draft *os.File) error {
		_, err := draft.WriteString(text)
		return err
	})
}

func replace(path string, mode fs.FileMode, fill func(*os.File) error) error {
	if err := disk.MakeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	return disk.Replace(path, disk.Options{Mode: mode, Durable: true}, fill)
}
