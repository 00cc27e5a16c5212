package files_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"deephavengo/connect/files"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/vec"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAFileThatUnpacksWithoutEndIsRefused(t *testing.T) {
	encoder, err := zstd.NewWriter(nil)
	must(t, err)
	path := filepath.Join(t.TempDir(), "zeros")
	must(t, os.WriteFile(path, []byte(strings.Repeat(string(encoder.EncodeAll(make([]byte, 1<<20), nil)), 2000)), 0o600))
	if _, err := files.Load(exec.New(nil), path, "", nil); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), "unpacks") {
		t.Fatal(err)
	}
}

func TestReplaceKeepsLinksAndPermissions(t *testing.T) {
	folder := t.TempDir()
	target, link := filepath.Join(folder, "target"), filepath.Join(folder, "link")
	must(t, errors.Join(os.WriteFile(target, []byte("old"), 0o600), os.Symlink(target, link)))
	must(t, files.Replace(link, func(w io.Writer) error {
		_, err := io.WriteString(w, "new")
		return err
	}))
	text, _ := os.ReadFile(target)
	if info, _ := os.Stat(target); string(text) != "new" || info.Mode().Perm() != 0o600 {
		t.Errorf("the file holds %q with the mode %v", text, info.Mode())
	}
}

func TestPartsComeOutInOrderUntilOneFails(t *testing.T) {
	ctx, broken := exec.New(nil), errors.New("broken")
	ctx.Workers = 5
	for _, failing := range []int{0, 77, 500} {
		emitted := 0
		err := files.InOrder(ctx, 500, func(_ *exec.Context, buffer *int, part int) (func() error, error) {
			*buffer = part
			runtime.Gosched()
			return func() error {
				if *buffer != emitted || part == failing {
					return broken
				}
				emitted++
				return nil
			}, nil
		})
		if emitted != failing || errors.Is(err, broken) != (failing < 500) {
			t.Errorf("%d of %d parts came out, with %v", emitted, failing, err)
		}
	}
}

func TestAnInterruptedWriteLeavesNothing(t *testing.T) {
	folder, progress := t.TempDir(), new(files.Progress)
	ctx := exec.New(func() error { return fault.ErrCancelled })
	err := files.WriteRows(ctx, filepath.Join(folder, "t"), 1<<34, nil, progress, func(_ *vec.Scratch, text []byte, _, _ int) []byte {
		return append(text, 'x')
	})
	if left, _ := os.ReadDir(folder); !errors.Is(err, fault.ErrCancelled) || len(left) > 0 || progress.Share() == 1 {
		t.Errorf("got %v, with %d files, at %v", err, len(left), progress.Share())
	}
}
