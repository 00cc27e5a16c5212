// Package orderbook is a matching engine: a Book matches one symbol's orders by price, then time, and an Engine runs
// many books on a virtual queue. Prices are whole ticks. The same orders always give the same fills.
package orderbook

import "math"

// Kind is what an order asks for.
type Kind uint8

// The kinds.
const (
	// Limit trades at its price or better, and the rest waits in the book.
	Limit Kind = iota + 1
	// Market trades at any price, and the rest is dropped.
	Market
	// ImmediateOrCancel trades at its price or better, and the rest is dropped.
	ImmediateOrCancel
	// Cancel removes the resting order with its ID.
	Cancel
	// Amend gives the resting order with its ID a new price or remaining size. Only a smaller size keeps its place.
	Amend
)

// Side is Buy or Sell.
type Side uint8

// The sides.
const (
	Buy Side = iota + 1
	Sell
)

// None is an absent price or size, which in an amendment means no change. It is the tables' null.
const None = math.MinInt64

// Order is one instruction. Cancel and Amend need no side.
type Order struct {
	// ID differs from that of every order that rests in the same book.
	ID          int64
	Price, Size int64
	// Tag is the caller's own, and comes back in the order's fills and rejection.
	Tag  int64
	Kind Kind
	Side Side
}

// Fill is a trade between an arriving order, the taker, and a resting one, at the resting order's price.
type Fill struct {
	// Number counts the book's fills, from 1.
	Number       int64
	Taker, Maker int64
	Price, Size  int64
	// Tag and Side are the taker's.
	Tag  int64
	Side Side
}

// Level is what rests at one price. A Size of 0 means that nothing does any more.
type Level struct {
	Price, Size int64
	Orders      int32
	Side        Side
}

// Reason says why an order, or what was left of it, had no effect.
type Reason uint8

// The reasons.
const (
	Unfilled Reason = iota + 1
	UnknownID
	DuplicateID
	BadSymbol
	BadID
	BadKind
	BadSide
	BadPrice
	BadSize
)

var reasonNames = [...]string{
	"", "unfilled", "unknown id", "duplicate id", "bad symbol", "bad id", "bad type", "bad side", "bad price", "bad size",
}

func (r Reason) String() string { return reasonNames[r] }

// Reject is an order, or the rest of one, that had no effect.
type Reject struct {
	ID, Size, Tag int64
	Reason        Reason
}

// Report gathers what orders did.
type Report struct {
	Fills   []Fill
	Rejects []Reject
	Levels  []Level
}

// Reset empties the report and keeps its memory.
func (r *Report) Reset() { r.Fills, r.Rejects, r.Levels = r.Fills[:0], r.Rejects[:0], r.Levels[:0] }

func (r *Report) reject(o *Order, size int64, reason Reason) {
	r.Rejects = append(r.Rejects, Reject{o.ID, size, o.Tag, reason})
}
