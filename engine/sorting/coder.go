package sorting

import (
	"cmp"
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// coder gives the codes of one key for the rows of one sort.
type coder struct {
	Key
	// text is set when a code holds only some bytes of a string.
	text bool
	// ranks has the code of each entry of the column's dictionary, after that of null.
	ranks []uint64
	// objects has the code of each row.
	objects map[int64]uint64
}

func newCoder(ctx *exec.Context, key Key, rows rowset.Keys) (c coder, err error) {
	c.Key = key
	switch key.Column.Type().Kind {
	case dtype.Text:
		c.ranks, err = rankDictionary(ctx, key.Column, rows)
		c.text = c.ranks == nil
	case dtype.Any:
		c.objects, err = rankObjects(ctx, key.Column, rows)
	}
	return c, err
}

func (c *coder) codes(s *vec.Scratch, codes []uint64, keys rowset.Keys, skip int) {
	if c.objects != nil {
		for i := range codes {
			codes[i] = c.objects[keys.At(i)]
		}
	} else if v := c.Column.Read(s, keys, column.Current); c.ranks != nil {
		for i, entry := range vec.Values[int32](v) {
			codes[i] = c.ranks[max(entry, -1)+1]
		}
	} else if c.text {
		textCodes(s, codes, v, skip)
	} else {
		Codes(s, codes, v)
	}
	if c.Descending {
		for i := range codes {
			codes[i] = ^codes[i]
		}
	}
}

// continues reports whether the strings with this code have more bytes.
func (c *coder) continues(code uint64) bool { return c.text && uint8(code^c.Flip()) == goesOn }

// rankDictionary returns nil unless the column has one dictionary, and that is small beside the rows.
func rankDictionary(ctx *exec.Context, c column.Column, rows rowset.Keys) ([]uint64, error) {
	switch c.(type) {
	case *column.Packed, *column.Store:
	default:
		return nil, nil
	}
	s := vec.NewScratch(ctx)
	defer s.Close()
	dict := c.Read(s, rows.Slice(0, 1), column.Current).Dict
	if dict == nil || !dict.Distinct() || 2*dict.Len() > rows.Len() {
		return nil, nil
	}
	codes := make([]int32, dict.Len())
	for i := range codes {
		codes[i] = int32(i)
	}
	entries := column.Wrap(vec.OfCodes(dict, codes), nil)
	sorted, err := Sort(ctx, []Key{{Column: entries}}, rowset.Run(0, len(codes)))
	defer sorted.Free()
	ranks := make([]uint64, len(codes)+1)
	for rank, entry := range sorted.Values {
		ranks[entry+1] = uint64(rank + 1)
	}
	return ranks, err
}

func rankObjects(ctx *exec.Context, c column.Column, rows rowset.Keys) (map[int64]uint64, error) {
	type row struct {
		key   int64
		value any
	}
	const bytesPerRow = 64
	if err := mem.Check(rows.Len(), bytesPerRow); err != nil {
		return nil, err
	}
	list := make([]row, 0, rows.Len())
	err := scan.Serial(ctx, rows, func(s *vec.Scratch, chunk scan.Chunk) error {
		for i, value := range vec.Values[any](c.Read(s, chunk.Keys, column.Current)) {
			list = append(list, row{chunk.Keys.At(i), value})
		}
		return nil
	})
	calls := 0
	compare := func(a, b row) (order int) {
		if calls++; err == nil && calls%ctx.ChunkRows == 0 {
			err = ctx.Err()
		}
		if err == nil {
			order, err = compareObjects(c.Type(), a.value, b.value)
		}
		return order
	}
	slices.SortFunc(list, compare)
	codes, code := make(map[int64]uint64, len(list)), uint64(1)
	for i := 0; i < len(list) && err == nil; i++ {
		if i > 0 && compare(list[i-1], list[i]) != 0 {
			code++
		}
		codes[list[i].key] = code
	}
	return codes, err
}

func compareObjects(t *dtype.Type, a, b any) (int, error) {
	order, ok := vec.CompareObjects(a, b)
	if !ok {
		return 0, fault.Input("cannot sort by a column of type %v: its values have no order", t)
	}
	return order, nil
}

// Compare orders two rows by the keys, one value at a time. Failure is reported through the scratch.
func Compare(s *vec.Scratch, by []Key, a, b int64) (order int) {
	mark := s.Mark()
	for _, key := range by {
		x, y := key.Column.Read(s, rowset.Run(a, 1), column.Current), key.Column.Read(s, rowset.Run(b, 1), column.Current)
		switch x.Type.Kind {
		case dtype.Text:
			order = dtype.CompareStrings(x.Strings(s)[0], y.Strings(s)[0])
		case dtype.Any:
			var err error
			order, err = compareObjects(x.Type, vec.Values[any](x)[0], vec.Values[any](y)[0])
			s.Fail(err)
		default:
			var codes [2]uint64
			Codes(s, codes[:1], x)
			Codes(s, codes[1:], y)
			order = cmp.Compare(codes[0], codes[1])
		}
		if s.Rewind(mark); key.Descending {
			order = -order
		}
		if order != 0 {
			break
		}
	}
	return order
}
