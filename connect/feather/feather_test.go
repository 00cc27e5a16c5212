package feather

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"deephavengo/engine/dtype"
	"deephavengo/engine/enginetest"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
)

func soundFile(t *testing.T) (contents []byte, path string) {
	w := enginetest.NewWorld(t, 0)
	path = filepath.Join(t.TempDir(), "t.feather")
	source := w.Table([]string{"I", "S"}, []*dtype.Type{dtype.Int, dtype.String}, enginetest.Row{int32(1), "a"}, enginetest.Row{nil, nil})
	err := Write(w.Ctx, source, path, "", nil)
	if err == nil {
		contents, err = os.ReadFile(path)
	}
	if err != nil {
		t.Fatal(err)
	}
	return contents, path
}

// checkDamage wants a table or a user's error of a file with one byte changed.
func checkDamage(t *testing.T, sound []byte, path string, at int, to byte) {
	damaged := slices.Clone(sound)
	damaged[at%len(sound)] = to
	if err := os.WriteFile(path, damaged, 0o600); err != nil {
		t.Fatal(err)
	}
	mem.SetLimit(mem.InUse() + 64<<20)
	defer mem.SetLimit(0)
	if read, err := Read(exec.New(nil), path, nil, nil); err == nil {
		read.Release()
	} else if !errors.Is(err, fault.ErrInput) && !errors.Is(err, fault.ErrMemory) {
		t.Fatalf("byte %d set to %d: %v", at, to, err)
	}
}

func TestDamageAnywhereIsAUsersError(t *testing.T) {
	sound, path := soundFile(t)
	for at := range sound {
		checkDamage(t, sound, path, at, 0x7F)
		if at < len(sound)/2 {
			checkDamage(t, sound[len("ARROW1  "):], path, at, 0x7F) // the stream inside the file
		}
	}
}

func FuzzDamage(f *testing.F) {
	f.Add(uint16(30), byte(9))
	f.Fuzz(func(t *testing.T, at uint16, to byte) {
		sound, path := soundFile(t)
		checkDamage(t, sound, path, int(at), to)
	})
}
