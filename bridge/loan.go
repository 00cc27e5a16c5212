package main

// An object may hold a table that calls the object's own method. Python's collector takes the engine's reference to
// that method for one from outside, and would never free the cycle. So for the length of a collection the engine lends
// its references out. It mirrors who holds whom as Python lists, which hang from the handles, keeps those of the things
// that something else holds, such as a server or a listener, and watches each set of callbacks by a weak reference.
// What the collector leaves, the engine takes back. The GIL guards all of this.

// #include "bridge.h"
import "C"

import (
	"time"
	"weak"

	"deephavengo/engine/mem"
	"deephavengo/engine/table"
)

var (
	lendable = map[weak.Pointer[callbacks]]struct{}{}
	loan     *mirror // nil between collections
	// nextLoan is when a collection that is not a full one is next worth a loan.
	nextLoan time.Time
)

func offerForLoans(all *callbacks, users []mem.Holder) {
	if all.users = users; len(users) > 0 {
		lendable[weak.Make(all)] = struct{}{}
		C.dh_watch_collections()
	}
}

type mirror struct {
	// known counts the references that handles, and the things that they reach, have to each of those things.
	known map[mem.Holder]int
	holds map[mem.Holder][]mem.Holder
	// lent has a weak reference to the copy of each list of callbacks.
	lent map[*callbacks]object
	// kept has the references that the loan itself owns.
	kept []object
}

//export dhBeginLoan
func dhBeginLoan(full C.int) {
	start := time.Now()
	if endLoan(); len(lendable) == 0 || full == 0 && start.Before(nextLoan) {
		return
	}
	// Looking it up may run Python code, which must not happen once the mirror is begun.
	deque, err := imported("collections", "deque")
	if err == nil {
		loan = &mirror{known: map[mem.Holder]int{}, holds: map[mem.Holder][]mem.Holder{}, lent: map[*callbacks]object{}}
		err = loan.build(deque)
	}
	logFailure("the search for cycles through tables", err)
	nextLoan = start.Add(restPerWork * time.Since(start))
}

//export dhEndLoan
func dhEndLoan() {
	endLoan()
	dropPending()
}

// holderOf returns what a handle has a reference to, or nil.
func holderOf(h handle) mem.Holder {
	switch t, isTable := h.value.(*table.Table); {
	case !isTable:
		return nil
	case t.Live():
		return t.Node()
	default:
		return t
	}
}

func (m *mirror) visit(holder mem.Holder) {
	if m.known[holder]++; m.known[holder] > 1 {
		return
	}
	for _, counted := range holder.Holds() {
		if held, tells := counted.(mem.Holder); tells {
			m.holds[holder] = append(m.holds[holder], held)
			m.visit(held)
		}
	}
}

// build moves no reference until all else has succeeded.
func (m *mirror) build(deque object) error {
	for _, h := range handles {
		if holder := holderOf(h); holder != nil {
			m.visit(holder)
		}
	}
	var temporary []object
	defer func() {
		for _, o := range temporary {
			decref(o)
		}
	}()
	lists, watchers := map[mem.Holder]object{}, map[*callbacks]object{}
	copies := map[mem.Holder][]any{}
	for pointer := range lendable {
		all := pointer.Value()
		if all == nil || all.collected {
			delete(lendable, pointer)
		} else if m.reaches(all.users) {
			copied, err := invoke(deque, borrowed{all.list.object}) // a list allows no weak reference
			if err != nil {
				return err
			}
			watcher, err := checked(C.PyWeakref_NewRef(copied, nil))
			if temporary = append(temporary, copied, watcher); err != nil {
				return err
			}
			watchers[all] = watcher
			for _, user := range all.users {
				copies[user] = append(copies[user], borrowed{copied})
			}
		}
	}
	var failure error
	var listOf func(mem.Holder) object
	listOf = func(holder mem.Holder) object {
		list, made := lists[holder]
		if made {
			return list
		}
		lists[holder] = nil // the holders were read at different moments, so they may seem to form a cycle
		items := copies[holder]
		for _, held := range m.holds[holder] {
			if inner := listOf(held); inner != nil {
				items = append(items, borrowed{inner})
			}
		}
		if len(items) > 0 && failure == nil {
			list, failure = toPython(items)
			lists[holder], temporary = list, append(temporary, list)
		}
		return list
	}
	for holder, known := range m.known {
		if list := listOf(holder); list != nil && holder.Count() != known {
			m.kept = append(m.kept, incref(list))
		}
	}
	if failure != nil {
		return failure
	}
	for o, h := range handles {
		if list := lists[holderOf(h)]; list != nil {
			C.dh_swap_mirror(o, incref(list))
		}
	}
	for all, watcher := range watchers {
		m.lent[all] = incref(watcher)
		C.PyList_SetSlice(all.list.object, 0, C.PY_SSIZE_T_MAX, nil)
	}
	return nil
}

// reaches reports whether handles lead to some of the users, and all others are gone.
func (m *mirror) reaches(users []mem.Holder) (some bool) {
	for _, user := range users {
		if m.known[user] > 0 {
			some = true
		} else if user.Count() > 0 {
			return false
		}
	}
	return some
}

// endLoan takes back what was lent. Other threads run during finalizers, so it comes before every use of a callback
// or a handle. It runs no Python code.
func endLoan() {
	m := loan
	if m == nil {
		return
	}
	loan = nil
	for all, watcher := range m.lent {
		all.collected = C.dh_refill(all.list.object, watcher) == 0
		decref(watcher)
	}
	for o := range handles {
		if list := C.dh_swap_mirror(o, nil); list != nil {
			m.kept = append(m.kept, list)
		}
	}
	for _, list := range m.kept {
		decrefLater(list)
	}
}
