package column

import (
	"container/list"
	"errors"
	"sync"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
)

// resident is the place for some loaded values of a deferred column.
type resident struct {
	values *Packed
	// loading is closed when the running load ends.
	loading chan struct{}
	use     *list.Element
	bytes   int64
}

// residents guards every resident, and lists the loaded ones from the least recently used on.
var residents struct {
	sync.Mutex
	byUse list.List
	bytes int64
}

// residentBudget leaves most of the memory to the results of queries.
func residentBudget() int64 { return mem.Limit() / 4 }

// peek returns the values, retained, or nil if they are not loaded.
func (r *resident) peek() *Packed {
	residents.Lock()
	defer residents.Unlock()
	if r.values == nil {
		return nil
	}
	residents.byUse.MoveToBack(r.use)
	return mem.Retained(r.values)
}

// get returns the values, retained. If another goroutine is loading them, it first calls meanwhile, unless that is nil.
func (r *resident) get(ctx *exec.Context, meanwhile func() error, load func() (*Packed, error)) (*Packed, error) {
	for {
		if values := r.peek(); values != nil {
			return values, nil
		}
		running, mine := r.begin()
		if mine {
			return r.fill(load)
		}
		if running == nil {
			continue
		}
		if meanwhile != nil {
			if err := meanwhile(); err != nil {
				return nil, err
			}
		}
		if err := ctx.Wait(running); err != nil {
			return nil, err
		}
	}
}

// prefetch loads values that may never be needed, so of its errors only an interrupt counts.
func (r *resident) prefetch(load func() (*Packed, error)) error {
	if _, mine := r.begin(); !mine {
		return nil
	}
	values, err := r.fill(load)
	if err == nil {
		values.Release()
	} else if errors.Is(err, fault.ErrCancelled) {
		return err
	}
	return nil
}

func (r *resident) begin() (running chan struct{}, mine bool) {
	residents.Lock()
	defer residents.Unlock()
	if mine = r.loading == nil && r.values == nil; mine {
		r.loading = make(chan struct{})
	}
	return r.loading, mine
}

func (r *resident) fill(load func() (*Packed, error)) (values *Packed, err error) {
	defer func() {
		residents.Lock()
		close(r.loading)
		if r.loading = nil; values != nil {
			v := values.Vector()
			r.values, r.use, r.bytes = mem.Retained(values), residents.byUse.PushBack(r), int64(v.Len()*v.Kind().Width())
			if v.Dict != nil {
				r.bytes += int64(v.Dict.Size())
			}
			residents.bytes += r.bytes
		}
		residents.Unlock()
		shrinkResidents(residentBudget())
	}()
	return withRoom(load)
}

// withRoom tries a load again, after dropping all that is resident, if memory ran out.
func withRoom[T any](load func() (T, error)) (T, error) {
	values, err := load()
	if errors.Is(err, fault.ErrMemory) {
		shrinkResidents(0)
		return load()
	}
	return values, err
}

func shrinkResidents(budget int64) {
	residents.Lock()
	defer residents.Unlock()
	for residents.bytes > budget {
		residents.byUse.Front().Value.(*resident).drop()
	}
}

func evict(some ...*resident) {
	residents.Lock()
	defer residents.Unlock()
	for _, r := range some {
		r.drop()
	}
}

func (r *resident) drop() {
	if r.values != nil {
		residents.byUse.Remove(r.use)
		residents.bytes -= r.bytes
		r.values.Release()
		r.values, r.use = nil, nil
	}
}
