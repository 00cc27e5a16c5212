// Package tailer follows the binary and CSV logs in some folders, and sends each to the import servers that accept it.
// It keeps nothing itself: the servers store each log's position together with its rows.
package tailer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"deephavengo/engine/fault"
	"deephavengo/engine/waits"
	"deephavengo/routing/binlog"
	"deephavengo/routing/config"
	"deephavengo/routing/link"
	"deephavengo/routing/store"
)

const (
	// scanEvery is how soon a new log, or news in an idle one, is noticed. A folder that is slow to list gets longer.
	scanEvery = 50 * time.Millisecond
	// mostStarts spreads the opening of a large folder over several scans.
	mostStarts = 32
	// idleTime is how long a quiet log keeps its files and connections.
	idleTime   = time.Minute
	retryEvery = 500 * time.Millisecond
)

// Tailer is set up through its first fields, and then Run.
type Tailer struct {
	Folders []string
	// Trim deletes the segments of binary logs once their rows are acknowledged.
	Trim    bool
	Source  config.Source
	Network *link.Network
	Log     *slog.Logger

	Rows, Bytes, Rejected, Active atomic.Int64

	lock     sync.Mutex
	problems map[string]error
}

// log is the files of one location.
type log struct {
	store.Location
	folder, format string
	// look changes when the log may have grown.
	look string
}

func (l log) path() string { return filepath.Join(l.folder, binlog.Name(l.Location, l.format)) }

// Run returns when ctx has ended and all logs are closed.
func (t *Tailer) Run(ctx context.Context) {
	var following sync.WaitGroup
	defer following.Wait()
	var running sync.Map
	started := map[store.Location]string{}
	for pause := time.Duration(0); waits.Sleep(ctx, pause); {
		began, starts := time.Now(), 0
		logs := t.scan()
		maps.DeleteFunc(started, func(l store.Location, _ string) bool { return logs[l] == nil })
		for _, l := range logs {
			// A change of the routing may bring a server that lacks the rows.
			look := fmt.Sprint(t.Source.Current().Revision, l.look)
			if _, busy := running.Load(l.Location); busy || started[l.Location] == look || starts == mostStarts {
				continue
			}
			starts, started[l.Location] = starts+1, look
			running.Store(l.Location, true)
			following.Go(func() {
				defer running.Delete(l.Location)
				t.follow(ctx, *l)
			})
		}
		pause = max(scanEvery, 20*time.Since(began))
	}
}

func (t *Tailer) scan() map[store.Location]*log {
	logs := map[store.Location]*log{}
	for _, folder := range t.Folders {
		entries, err := os.ReadDir(folder)
		for _, entry := range entries {
			location, format, _, ok := logNamed(entry.Name())
			if !ok {
				continue
			}
			l := logs[location]
			if l == nil {
				l = &log{Location: location, folder: folder, format: format}
				logs[location] = l
			} else if l.folder != folder || l.format != format {
				err = fault.Input("%s and %s are logs of the same writer and partition: rename one", l.path(), filepath.Join(folder, entry.Name()))
				l.format = ""
			}
			l.look += lookAt(filepath.Join(folder, entry.Name()), format)
		}
		t.note(folder, err)
	}
	maps.DeleteFunc(logs, func(_ store.Location, l *log) bool { return l.format == "" })
	return logs
}

func lookAt(path, format string) string {
	if format == binlog.Binary {
		mark, _ := os.ReadFile(filepath.Join(path, "durable"))
		return string(mark)
	}
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano(), ";")
}

// follow returns when the log has been idle for a while, or is gone. After a failure it starts again from the servers'
// position.
func (t *Tailer) follow(ctx context.Context, l log) {
	t.Active.Add(1)
	defer t.Active.Add(-1)
	defer t.note(l.path(), nil)
	for {
		err := t.send(ctx, l)
		if ctx.Err() != nil || errors.Is(err, io.EOF) || !l.exists() {
			return
		}
		if t.note(l.path(), err); !waits.Sleep(ctx, retryEvery) {
			return
		}
	}
}

func (l log) exists() bool {
	if l.format == binlog.CSV {
		files, err := l.files()
		return err != nil || len(files) > 0
	}
	_, err := os.Stat(l.path())
	return err == nil
}

// note records, and logs once, what is wrong with a log or a folder.
func (t *Tailer) note(path string, err error) {
	t.lock.Lock()
	defer t.lock.Unlock()
	if err == nil {
		delete(t.problems, path)
		return
	}
	if old := t.problems[path]; old == nil || old.Error() != err.Error() {
		t.Log.Error("cannot import; will try again", "log", path, "error", err)
	}
	if t.problems == nil {
		t.problems = map[string]error{}
	}
	t.problems[path] = err
}

// Problem is nil while every log flows.
func (t *Tailer) Problem() error {
	t.lock.Lock()
	defer t.lock.Unlock()
	if len(t.problems) == 0 {
		return nil
	}
	first := slices.Min(slices.Collect(maps.Keys(t.problems)))
	return fmt.Errorf("logs held up: %d. %s: %w", len(t.problems), first, t.problems[first])
}
