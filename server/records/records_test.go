package records

import (
	"errors"
	"io"
	"math/big"
	"slices"
	"strings"
	"testing"

	"deephavengo/engine/dtype"
	"deephavengo/engine/enginetest"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/ops/source"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
	"deephavengo/server/wire"
)

type frames []wire.Incoming

func (fs *frames) RecvMsg(message any) error {
	if len(*fs) == 0 {
		return io.EOF
	}
	*message.(*wire.Incoming), *fs = (*fs)[0], (*fs)[1:]
	return nil
}

func framesOf(t *table.Table, format Format) (frames, error) {
	fs := frames{{Header: Unprefixed(Schema(t, Layout{}))}}
	err := Split(exec.New(nil), t.Columns, t.Size(), format, func(b Batch) error {
		defer b.Release()
		fs = append(fs, wire.Incoming{Header: b.Header, Body: b.Body.Materialize()})
		return nil
	})
	return fs, err
}

func tableOf(fs frames) (*table.Table, error) {
	r := NewReader(&fs)
	defer r.Close()
	schema, err := r.Schema()
	if err != nil {
		return nil, err
	}
	return r.ReadTable(exec.New(nil), schema, func(int) error { return nil })
}

func everyType() (*table.Table, error) {
	cells := func(t *dtype.Type, values ...any) vec.Vector {
		v := vec.Make(t, 3)
		for i, value := range values {
			v.Set(i, value)
		}
		return v
	}
	longs, texts := cells(dtype.Long, int64(1), int64(-2)), cells(dtype.String, "é", "")
	decimals := cells(dtype.BigDecimal, dtype.Decimal{Unscaled: big.NewInt(-129), Scale: 2}, dtype.Decimal{Unscaled: big.NewInt(128), Scale: -1})
	return source.New(exec.New(nil), strings.Fields("A B C D E F G H I J K L M"), longs, texts, decimals,
		cells(dtype.Bool, int8(1), int8(0)), cells(dtype.LocalDate, int32(-3)), cells(dtype.Instant, int64(5)),
		cells(dtype.BigInteger, new(big.Int).Lsh(big.NewInt(-1), 71), big.NewInt(255)),
		cells(dtype.ArrayOf(dtype.Long), longs, longs.Slice(0, 0)), cells(dtype.VectorOf(dtype.String), texts),
		cells(dtype.VectorOf(dtype.BigDecimal), decimals), cells(dtype.VectorOf(dtype.Byte), cells(dtype.Byte, int8(-4))),
		cells(bytesType, vec.Of(dtype.Byte, []int8{1, -1})), cells(dtype.Char, uint16('x')))
}

func TestEveryTypeComesBackAsItWas(t *testing.T) {
	enginetest.Run(t, 3, func(w *enginetest.World) {
		want := w.Keep(everyType())
		fs, err := framesOf(want, Format{MostRows: w.Rand.IntN(3)})
		w.Must(err)
		got := w.Keep(tableOf(fs))
		for c, kind := range want.Types() {
			if got.Types()[c] != kind {
				w.T.Errorf("%v came back as %v", kind, got.Types()[c])
			}
		}
		w.Equal("the copy", got, w.Read(got), w.Read(want))
	})
}

func TestBatchesKeepToTheReadersSize(t *testing.T) {
	enginetest.Run(t, 1, func(w *enginetest.World) {
		texts := make([]string, 3000)
		for i := range texts {
			texts[i] = strings.Repeat("x", i%7*i)
		}
		want := w.Keep(source.New(w.Ctx, []string{"S"}, vec.Of(dtype.String, texts)))
		fs, err := framesOf(want, Format{MostBytes: 100_000})
		w.Must(err)
		for _, f := range fs {
			if len(f.Body) > 100_000 {
				w.T.Fatalf("a batch has %d bytes", len(f.Body))
			}
		}
		got := w.Keep(tableOf(fs))
		w.Equal("the copy", got, w.Read(got), w.Read(want))
	})
}

func FuzzUpload(f *testing.F) {
	sample, err := everyType()
	if err != nil {
		f.Fatal(err)
	}
	fs, err := framesOf(sample, Format{})
	if sample.Release(); err != nil {
		f.Fatal(err)
	}
	f.Add(fs[0].Header, fs[1].Header, fs[1].Body)
	f.Fuzz(func(t *testing.T, schema, header, body []byte) {
		got, err := tableOf(frames{{Header: schema}, {Header: header, Body: body}})
		if err == nil {
			got.Release()
		} else if errors.Is(err, fault.ErrBug) {
			t.Fatal(err)
		}
	})
}

func TestDamagedMessagesAreRefusedOrRead(t *testing.T) {
	enginetest.Run(t, 1, func(w *enginetest.World) {
		sound, err := framesOf(w.Keep(everyType()), Format{})
		w.Must(err)
		for range 600 {
			damaged := frames{{Header: slices.Clone(sound[0].Header)}, {Header: slices.Clone(sound[1].Header), Body: slices.Clone(sound[1].Body)}}
			part := enginetest.Pick(w, damaged[0].Header, damaged[1].Header, damaged[1].Body)
			part[w.Rand.IntN(len(part))] = enginetest.Pick[byte](w, 0, 1, 0x7F, 0xFF)
			if got, err := tableOf(damaged); err == nil {
				got.Release()
			} else if errors.Is(err, fault.ErrBug) {
				w.T.Fatal(err)
			}
		}
	})
}
