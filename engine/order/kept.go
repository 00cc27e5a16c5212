package order

import (
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// Kept is an order that is whatever its tree says. Its owner keeps exactly the keys of Rows in the tree.
type Kept struct {
	mem.Ref
	*Forest
	Tree Tree
	Rows rowset.Set
}

// NewKept returns an order without rows.
func NewKept(rows rowset.Set, tie Comparator) *Kept {
	k := &Kept{Forest: NewForest(tie), Rows: rows}
	k.OnFree(func() { k.Free() })
	return k
}

// Clear empties the tree.
func (k *Kept) Clear() {
	k.Free()
	k.Forest, k.Tree = NewForest(k.Tie), Tree{}
}

// RemoveAll takes rows out of the tree.
func (k *Kept) RemoveAll(keys rowset.Keys) error {
	for i := range keys.Len() {
		if err := k.Remove(&k.Tree, keys.At(i)); err != nil {
			return err
		}
	}
	return nil
}

// InsertAll puts rows in the tree by Tie alone. They come in row order if the tree is empty.
func (k *Kept) InsertAll(ctx *exec.Context, keys rowset.Keys) (err error) {
	inOrder := k.Len() == 0
	for i := 0; i < keys.Len() && err == nil; i++ {
		if inOrder {
			err = k.Append(&k.Tree, Entry{Key: keys.At(i)})
		} else {
			err = k.Insert(&k.Tree, Entry{Key: keys.At(i)})
		}
		if err == nil && (i+1)%ctx.ChunkRows == 0 {
			err = ctx.Err()
		}
	}
	return err
}

// Comparator implements Order.
func (k *Kept) Comparator(*exec.Context) (Comparator, error) {
	return func(a, b int64) int { return k.Compare(a, b) }, nil
}

// Arrange implements Order.
func (k *Kept) Arrange(ctx *exec.Context, keys []int64) error {
	if err := replaceEach(ctx, keys, func(key int64) int64 { return int64(k.Rank(key)) }); err != nil {
		return err
	}
	if err := rowset.Sort(ctx, keys); err != nil {
		return err
	}
	return replaceEach(ctx, keys, func(rank int64) int64 { return k.At(int(rank)) })
}

func replaceEach(ctx *exec.Context, values []int64, replacement func(int64) int64) error {
	for chunk := range slices.Chunk(values, ctx.ChunkRows) {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i, value := range chunk {
			chunk[i] = replacement(value)
		}
	}
	return nil
}

// Listed implements Order.
func (k *Kept) Listed(_ *exec.Context, rows rowset.Set) (rowset.Sequence, error) {
	if rows != k.Rows {
		return nil, nil
	}
	return k, nil
}

// Ranking implements Ranker.
func (k *Kept) Ranking(rows rowset.Set) Ranking {
	if rows != k.Rows {
		return nil
	}
	return k
}

// Len implements Ranking.
func (k *Kept) Len() int { return k.Tree.Len() }

// Chunk implements Ranking.
func (k *Kept) Chunk(s *vec.Scratch, lo, hi int) rowset.Keys { return k.Tree.Chunk(s, lo, hi) }

// At implements Ranking.
func (k *Kept) At(rank int) int64 { return k.Tree.At(rank) }
