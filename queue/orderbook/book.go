package orderbook

import (
	"iter"
	"math"
	"slices"
)

// Book is one symbol's resting orders. Its zero value is empty, and it is for one goroutine at a time.
type Book struct {
	ladders [2]ladder
	levels  slab[level]
	orders  slab[resting]
	byID    index
	fills   int64
}

// level is a queue of resting orders, linked by slot, with 0 for none.
type level struct {
	Level
	first, last int32
	// reported is where the level last went in a report's Levels.
	reported int32
}

type resting struct {
	id, size          int64
	level, prev, next int32
}

func rank(side Side, price int64) int64 {
	if side == Sell {
		return -price
	}
	return price
}

func (b *Book) ladder(side Side) *ladder { return &b.ladders[side&1] }

func (b *Book) find(id int64) int32 { return b.byID.find(id, b.orders.slots) }

// Apply carries out an order. It adds to the report its fills, its rejection, and the levels that it changed, of
// which the last entry for a price counts. A report is for one book between resets.
func (b *Book) Apply(o *Order, r *Report) {
	slot := b.find(o.ID)
	switch reason := b.check(o, slot); {
	case reason != 0:
		r.reject(o, o.Size, reason)
	case o.Kind == Cancel:
		b.reduce(slot, b.orders.slots[slot].size, r)
	case o.Kind == Amend:
		b.amend(o, slot, r)
	default:
		b.place(o, r)
	}
}

func (b *Book) check(o *Order, slot int32) Reason {
	switch {
	case o.Kind < Limit || o.Kind > Amend:
		return BadKind
	case o.ID == None:
		return BadID
	case o.Kind >= Cancel && slot == 0:
		return UnknownID
	case o.Kind >= Cancel:
		return 0
	case slot != 0:
		return DuplicateID
	case o.Side != Buy && o.Side != Sell:
		return BadSide
	case o.Size <= 0 || o.Kind == Limit && o.Size > math.MaxInt64-b.ladder(o.Side).size:
		return BadSize
	case o.Price == None && o.Kind != Market:
		return BadPrice
	}
	return 0
}

func (b *Book) amend(o *Order, slot int32, r *Report) {
	old := b.orders.slots[slot]
	at := b.levels.slots[old.level].Level
	amended := Order{ID: o.ID, Price: o.Price, Size: o.Size, Tag: o.Tag, Kind: Limit, Side: at.Side}
	if o.Price == None {
		amended.Price = at.Price
	}
	if o.Size == None {
		amended.Size = old.size
	}
	switch {
	case amended.Size <= 0 || amended.Size-old.size > math.MaxInt64-b.ladder(at.Side).size:
		r.reject(o, o.Size, BadSize)
	case amended.Price == at.Price && amended.Size <= old.size:
		b.reduce(slot, old.size-amended.Size, r)
	default:
		b.reduce(slot, old.size, r)
		b.place(&amended, r)
	}
}

func (b *Book) place(o *Order, r *Report) {
	other, left := Buy+Sell-o.Side, o.Size
	worst := int64(math.MinInt64)
	if o.Kind != Market {
		worst = rank(other, o.Price)
	}
	for left > 0 {
		best, ok := b.ladder(other).best()
		if !ok || best.rank < worst {
			break
		}
		at := &b.levels.slots[best.level]
		maker := &b.orders.slots[at.first]
		size := min(left, maker.size)
		left -= size
		b.fills++
		r.Fills = append(r.Fills, Fill{b.fills, o.ID, maker.id, at.Price, size, o.Tag, o.Side})
		b.reduce(at.first, size, r)
	}
	if left > 0 && o.Kind == Limit {
		b.rest(o.ID, o.Side, o.Price, left).report(r)
	} else if left > 0 {
		r.reject(o, left, Unfilled)
	}
}

// rest puts an order at the back of its level.
func (b *Book) rest(id int64, side Side, price, size int64) *level {
	ladder := b.ladder(side)
	run, place, found := ladder.find(rank(side, price))
	var number int32
	if found {
		number = ladder.runs[run][place].level
	} else {
		number = b.levels.add(level{Level: Level{Price: price, Side: side}})
		ladder.insert(run, place, rung{rank(side, price), number})
	}
	at := &b.levels.slots[number]
	slot := b.orders.add(resting{id: id, size: size, level: number, prev: at.last})
	if at.last == 0 {
		at.first = slot
	} else {
		b.orders.slots[at.last].next = slot
	}
	at.last, at.Orders, at.Size, ladder.size = slot, at.Orders+1, at.Size+size, ladder.size+size
	b.byID.add(id, slot)
	return at
}

// reduce takes size off a resting order, and removes what becomes empty.
func (b *Book) reduce(slot int32, size int64, r *Report) {
	o := &b.orders.slots[slot]
	at := &b.levels.slots[o.level]
	ladder := b.ladder(at.Side)
	o.size, at.Size, ladder.size = o.size-size, at.Size-size, ladder.size-size
	if o.size == 0 {
		if o.prev == 0 {
			at.first = o.next
		} else {
			b.orders.slots[o.prev].next = o.next
		}
		if o.next == 0 {
			at.last = o.prev
		} else {
			b.orders.slots[o.next].prev = o.prev
		}
		b.byID.remove(o.id, slot)
		b.orders.free(slot)
		if at.Orders--; at.Orders == 0 {
			ladder.remove(rank(at.Side, at.Price))
			b.levels.free(o.level)
		}
	}
	at.report(r)
}

// report overwrites the level's entry if it has one, so that a busy level is reported once. An entry that ended an
// earlier level at this price stays, since a later one may follow it.
func (l *level) report(r *Report) {
	if i := int(l.reported); i < len(r.Levels) {
		if old := &r.Levels[i]; old.Price == l.Price && old.Side == l.Side && old.Size > 0 {
			*old = l.Level
			return
		}
	}
	l.reported = int32(len(r.Levels))
	r.Levels = append(r.Levels, l.Level)
}

func (b *Book) bestFirst(side Side) iter.Seq[*level] {
	return func(yield func(*level) bool) {
		for _, run := range slices.Backward(b.ladder(side).runs) {
			for _, rung := range slices.Backward(run) {
				if !yield(&b.levels.slots[rung.level]) {
					return
				}
			}
		}
	}
}

// Depth returns the bids and then the asks, each from the best.
func (b *Book) Depth() (levels []Level) {
	for _, side := range []Side{Buy, Sell} {
		for at := range b.bestFirst(side) {
			levels = append(levels, at.Level)
		}
	}
	return levels
}

// Resting yields the orders as limit orders of their remaining size, in the order of Depth and then of time.
func (b *Book) Resting() iter.Seq[Order] {
	return func(yield func(Order) bool) {
		for _, side := range []Side{Buy, Sell} {
			for at := range b.bestFirst(side) {
				for slot := at.first; slot != 0; slot = b.orders.slots[slot].next {
					if o := b.orders.slots[slot]; !yield(Order{ID: o.id, Price: at.Price, Size: o.size, Kind: Limit, Side: side}) {
						return
					}
				}
			}
		}
	}
}
