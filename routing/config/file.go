package config

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"deephavengo/engine/fault"
	"deephavengo/engine/waits"
)

type fileSource struct {
	Folder
	*Latest
	stop       context.CancelFunc
	refreshing sync.Mutex
	seen       Documents
}

// OpenFolder watches a folder's configuration, after writing Default if it has none. Refused changes go to log.
func OpenFolder(folder string, log *slog.Logger) (Source, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, fault.Input("%w", err)
	}
	life, stop := context.WithCancel(context.Background())
	s := &fileSource{Folder: Folder(folder), Latest: &Latest{Log: log, Folder: folder}, stop: stop}
	if _, missing := os.Stat(filepath.Join(folder, MainDocument)); errors.Is(missing, fs.ErrNotExist) {
		err = s.Folder.Edit(life, func(d *Documents) error { d.Routing = cmp.Or(d.Routing, Default); return nil })
	}
	if err == nil {
		err = s.refresh(life, false)
	}
	if err != nil {
		stop()
		return nil, err
	}
	go func() {
		for waits.Sleep(life, pollEvery) {
			_ = s.refresh(life, true) // Latest logs it
		}
	}()
	return s, nil
}

func (s *fileSource) refresh(ctx context.Context, settle bool) error {
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	documents, err := s.Read(ctx)
	for settle && err == nil && !documents.Equal(s.seen) && waits.Sleep(ctx, settleTime) {
		s.seen = documents
		documents, err = s.Read(ctx)
	}
	if err == nil && documents.Routing == "" {
		if _, err = os.Stat(filepath.Join(string(s.Folder), MainDocument)); errors.Is(err, fs.ErrNotExist) {
			err = fault.Input("%s, or the %s in it, has been deleted or moved", s.Folder, MainDocument)
		}
	}
	registered, unlisted := s.Registered(ctx)
	if err = cmp.Or(err, unlisted, ctx.Err()); err != nil {
		if ctx.Err() == nil && s.Current() != nil {
			s.Reached(err)
		}
		return err
	}
	s.seen = documents
	return s.Offer(documents, registered)
}

// Edit returns once Current has the change.
func (s *fileSource) Edit(ctx context.Context, change func(*Documents) error) error {
	if err := s.Folder.Edit(ctx, change); err != nil {
		return err
	}
	return s.refresh(ctx, false)
}

func (s *fileSource) Register(ctx context.Context, name string, e Endpoint) error {
	err := s.Folder.Register(ctx, name, e)
	_ = s.refresh(ctx, false) // a bad document does not undo the registration
	return err
}

func (s *fileSource) Close() error {
	s.stop()
	return nil
}
