// Package codec turns the keys or values of Kafka records into columns and back, a chunk at a time. It knows nothing
// of brokers. Decoders and encoders may be used by many goroutines at once.
package codec

import (
	"errors"
	"fmt"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

// The limits.
const (
	MostColumns = 10_000
	MostNesting = 200
)

// Columns is what a decoder makes or an encoder takes.
type Columns struct {
	Names []string
	Types []*dtype.Type
}

// Reject is told of a row that cannot be decoded, perhaps more than once.
type Reject func(row int, cause error)

// Decoder reads payloads. A nil payload gives nulls.
type Decoder struct {
	Columns
	// Decode returns a vector for each column, which may point into the payloads. Rejected rows have arbitrary
	// values. A failure that is not a record's fault goes to the scratch.
	Decode func(s *vec.Scratch, payloads [][]byte, reject Reject) []vec.Vector
}

// Appender appends the bytes of one row. For a null payload it appends nothing and returns ErrNull.
type Appender func(payload []byte, row int) ([]byte, error)

// Encoder writes payloads.
type Encoder struct {
	// Names are the columns that Bind takes, in its order.
	Names []string
	// Bind takes one chunk of each column, without dictionary codes.
	Bind func(s *vec.Scratch, vectors []vec.Vector) Appender
}

// ErrNull stands for a null where bytes are wanted.
var ErrNull = errors.New("the value is null")

var (
	errReserved = errors.New("the value is the one that stands for null in its type")
	errTooDeep  = fmt.Errorf("it is nested more than %d deep", MostNesting)
	errNotUTF8  = errors.New("the text is not UTF-8")
)

func textOf(bytes []byte) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }

// byteCell copies bytes into a cell of an array or a vector.
func byteCell(bytes []byte) any {
	return vec.Of(dtype.Byte, unsafe.Slice((*int8)(unsafe.Pointer(unsafe.SliceData(bytes))), len(bytes))).Clone()
}

// put stores a number, unless it would read as null.
func put[T dtype.Number](v vec.Vector, row int, value, null T) error {
	if vec.Values[T](v)[row] = value; value == null {
		return errReserved
	}
	return nil
}
