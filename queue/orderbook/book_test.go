package orderbook

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func limit(id int64, side Side, size, price int64) Order {
	return Order{ID: id, Kind: Limit, Side: side, Size: size, Price: price}
}

func equal[T comparable](t testing.TB, what string, got, want []T) {
	t.Helper()
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || got[i] != want[i] {
			t.Fatalf("%s, from %d: got %+v, want %+v", what, i, got[i:min(i+3, len(got))], want[i:min(i+3, len(want))])
		}
	}
}

func apply(b *Book, orders ...Order) (r Report) {
	for i := range orders {
		b.Apply(&orders[i], &r)
	}
	return r
}

func TestPriceThenTime(t *testing.T) {
	var b Book
	r := apply(&b, limit(1, Sell, 60, 10), limit(2, Sell, 100, 11), limit(3, Sell, 30, 12),
		limit(4, Buy, 50, 12), limit(5, Buy, 60, 11), limit(6, Buy, 30, 10))
	equal(t, "fills", r.Fills, []Fill{{1, 4, 1, 10, 50, 0, Buy}, {2, 5, 1, 10, 10, 0, Buy}, {3, 5, 2, 11, 50, 0, Buy}})
	equal(t, "depth", b.Depth(), []Level{{10, 30, 1, Buy}, {11, 50, 1, Sell}, {12, 30, 1, Sell}})
}

func TestBadOrdersChangeNothing(t *testing.T) {
	var b Book
	apply(&b, limit(1, Buy, math.MaxInt64-5, 10), limit(2, Buy, 5, -math.MaxInt64))
	before := slices.Collect(b.Resting())
	for _, c := range []struct {
		Order
		Reason
	}{
		{Order{ID: 3}, BadKind}, {limit(None, Sell, 1, 1), BadID}, {limit(1, Sell, 1, 1), DuplicateID},
		{limit(3, 0, 1, 1), BadSide}, {limit(3, Sell, 0, 1), BadSize}, {limit(3, Sell, 1, None), BadPrice},
		{limit(3, Buy, 1, 10), BadSize}, {Order{ID: 3, Kind: Cancel}, UnknownID},
		{Order{ID: 2, Kind: Amend, Size: 6}, BadSize}, {Order{ID: 2, Kind: Amend, Size: 0}, BadSize},
	} {
		equal(t, "rejects", apply(&b, c.Order).Rejects, []Reject{{c.ID, c.Size, 0, c.Reason}})
		equal(t, "orders", slices.Collect(b.Resting()), before)
	}
}

// naive keeps resting orders in one list, by time, and searches it for everything.
type naive struct {
	resting []Order
	Report
}

func (n *naive) apply(o Order) {
	i := slices.IndexFunc(n.resting, func(r Order) bool { return r.ID == o.ID })
	if changes := o.Kind == Cancel || o.Kind == Amend; changes == (i < 0) {
		n.Rejects = append(n.Rejects, Reject{o.ID, o.Size, o.Tag, map[bool]Reason{true: UnknownID, false: DuplicateID}[changes]})
		return
	}
	if i >= 0 {
		old := n.resting[i]
		if o.Price == None {
			o.Price = old.Price
		}
		if o.Size == None {
			o.Size = old.Size
		}
		if o.Kind == Amend && o.Price == old.Price && o.Size <= old.Size {
			n.resting[i].Size = o.Size
			return
		}
		if n.resting = slices.Delete(n.resting, i, i+1); o.Kind == Cancel {
			return
		}
		o.Kind, o.Side = Limit, old.Side
	}
	better := func(a, b int64) bool { return o.Side == Buy && a < b || o.Side == Sell && a > b }
	for o.Size > 0 {
		best := -1
		for i, r := range n.resting {
			if r.Side != o.Side && (best < 0 || better(r.Price, n.resting[best].Price)) {
				best = i
			}
		}
		if best < 0 || o.Kind != Market && better(o.Price, n.resting[best].Price) {
			break
		}
		maker := &n.resting[best]
		size := min(o.Size, maker.Size)
		n.Fills = append(n.Fills, Fill{int64(len(n.Fills) + 1), o.ID, maker.ID, maker.Price, size, o.Tag, o.Side})
		if o.Size, maker.Size = o.Size-size, maker.Size-size; maker.Size == 0 {
			n.resting = slices.Delete(n.resting, best, best+1)
		}
	}
	if o.Size > 0 && o.Kind == Limit {
		n.resting = append(n.resting, o)
	} else if o.Size > 0 {
		n.Rejects = append(n.Rejects, Reject{o.ID, o.Size, o.Tag, Unfilled})
	}
}

// depth applies the changes to levels, then orders them as Book.Depth does.
type depth map[[2]int64]Level

func (d depth) update(changes []Level) []Level {
	for _, l := range changes {
		if key := [2]int64{int64(l.Side), l.Price}; l.Size == 0 {
			delete(d, key)
		} else {
			d[key] = l
		}
	}
	return slices.SortedFunc(maps.Values(d), func(a, b Level) int {
		return cmp.Or(cmp.Compare(a.Side, b.Side), cmp.Compare(rank(b.Side, b.Price), rank(a.Side, a.Price)))
	})
}

func (n *naive) depth() []Level {
	d := depth{}
	for _, o := range n.resting {
		key := [2]int64{int64(o.Side), o.Price}
		d[key] = Level{o.Price, d[key].Size + o.Size, d[key].Orders + 1, o.Side}
	}
	return d.update(nil)
}

// randomOrder is valid in form. The prices of the two sides overlap a little, and lie around zero.
func randomOrder(random *rand.Rand, tag, spread int64) Order {
	o := Order{ID: tag, Tag: tag, Side: Side(1 + random.IntN(2)), Size: 1 + random.Int64N(20)}
	o.Kind = []Kind{Limit, Limit, Limit, Limit, Limit, Limit, Market, ImmediateOrCancel, Cancel, Amend, Amend}[random.IntN(11)]
	o.Price = rank(o.Side, 2-random.Int64N(spread))
	if o.Kind >= Cancel || random.IntN(20) == 0 {
		o.ID -= random.Int64N(30)
	}
	if o.Kind == Amend {
		*[]*int64{&o.Price, &o.Size, new(int64)}[random.IntN(3)] = None
	}
	return o
}

func TestAgainstNaiveMatcher(t *testing.T) {
	for seed, spread := range []int64{3, 6, 10, 50, 3000, 100_000} {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		book, model, seen := new(Book), new(naive), depth{}
		var r Report
		for tag := range int64(4000) {
			o := randomOrder(random, tag, spread)
			book.Apply(&o, &r)
			if model.apply(o); random.IntN(60) == 0 {
				equal(t, "fills", r.Fills, model.Fills[len(model.Fills)-len(r.Fills):])
				equal(t, "rejects", r.Rejects, model.Rejects)
				equal(t, "depth", book.Depth(), model.depth())
				equal(t, "reported depth", seen.update(r.Levels), model.depth())
				r.Reset()
				model.Rejects = nil
			}
		}
		sweep := []Order{{ID: -100, Kind: Market, Side: Buy, Size: 1e9}, {ID: -101, Kind: Market, Side: Sell, Size: 1e9}}
		model.apply(sweep[0])
		model.apply(sweep[1])
		swept := apply(book, sweep...).Fills
		equal(t, "last fills", swept, model.Fills[len(model.Fills)-len(swept):])
		equal(t, "depth", book.Depth(), nil)
	}
}
