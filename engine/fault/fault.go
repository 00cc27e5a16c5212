// Package fault holds the engine's errors. Each carries one marker, which errors.Is matches and which the bridge
// maps to a Python exception.
package fault

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// The markers.
var (
	ErrInput     = errors.New("bad input")
	ErrMemory    = errors.New("out of memory")
	ErrCancelled = errors.New("cancelled")
	ErrBug       = errors.New("internal error")
)

// ErrEnded marks, besides ErrInput, an end that the user brought about. A table that fails by it needs no report.
var ErrEnded = errors.New("ended on purpose")

type marked struct {
	error
	marker error
}

func (m marked) Unwrap() []error { return []error{m.error, m.marker} }

// Input reports something that the user can correct. It formats as fmt.Errorf does, %w included.
func Input(format string, args ...any) error { return marked{fmt.Errorf(format, args...), ErrInput} }

// Ended reports the use of something that the user has closed or let go.
func Ended(format string, args ...any) error { return marked{Input(format, args...), ErrEnded} }

// Memory reports an allocation that would pass the memory limit.
func Memory(format string, args ...any) error { return marked{fmt.Errorf(format, args...), ErrMemory} }

// Bug reports a broken invariant.
func Bug(format string, args ...any) error {
	return marked{fmt.Errorf("internal error in deephaven_go: "+format, args...), ErrBug}
}

// Recover turns a panic into a Bug in *err. Defer it at the top of every goroutine and entry point.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = Bug("%v\n%s", cause, debug.Stack())
	}
}
