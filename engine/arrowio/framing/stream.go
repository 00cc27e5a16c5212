package framing

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"deephavengo/engine/arrowio"
	"deephavengo/engine/fault"
)

// mostHeaderBytes leaves room for a million columns.
const mostHeaderBytes = 256 << 20

// ReadHeader reads and checks the next message's header. At the end of a stream it returns io.EOF.
func ReadHeader(from io.Reader, mostNesting int) ([]byte, error) {
	const continuation = -1 // old writers leave it out
	var size int32
	err := binary.Read(from, binary.LittleEndian, &size)
	if err == nil && size == continuation {
		err = sooner(binary.Read(from, binary.LittleEndian, &size))
	}
	switch {
	case err != nil:
		return nil, err
	case size == 0:
		return nil, io.EOF
	case size < 0 || size > mostHeaderBytes:
		return nil, fault.Input("an Arrow message claims a header of %d bytes", size)
	}
	header := arrowio.Allocator{}.Allocate(int(size))
	if _, err := io.ReadFull(from, header); err != nil {
		return nil, sooner(err)
	}
	return header, CheckHeader(header, mostNesting)
}

func sooner(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// NewReader reads an IPC stream and checks its headers. It and its reader run under arrowio.Guarded.
func NewReader(from io.Reader, mostNesting int) (*ipc.Reader, error) {
	return ipc.NewReaderFromMessageReader(messages{from, mostNesting}, ipc.WithAllocator(arrowio.Allocator{}))
}

type messages struct {
	from        io.Reader
	mostNesting int
}

func (messages) Retain()  {}
func (messages) Release() {}

func (m messages) Message() (*ipc.Message, error) {
	const bodyLength = 3
	header, err := ReadHeader(m.from, m.mostNesting)
	if err != nil {
		return nil, err
	}
	body := arrowio.Allocator{}.Allocate(int(Root(header).Int(bodyLength, 8)))
	if _, err := io.ReadFull(m.from, body); err != nil {
		return nil, sooner(err)
	}
	return ipc.NewMessage(memory.NewBufferBytes(header), memory.NewBufferBytes(body)), nil
}

// CheckFile checks the footer of an IPC file and the headers that it points to. It runs under arrowio.Guarded.
func CheckFile(file io.ReaderAt, size int64, mostNesting int) error {
	const schema, dictionaries, batches, blockBytes = 1, 2, 3, 24
	var end [10]byte // the footer's size, and ARROW1
	_, err := file.ReadAt(end[:], size-int64(len(end)))
	length := int64(binary.LittleEndian.Uint32(end[:]))
	if err != nil || string(end[4:]) != "ARROW1" || length > min(size, mostHeaderBytes) {
		return fault.Input("it does not end as an Arrow file does; it may be cut short")
	}
	bytes := arrowio.Allocator{}.Allocate(int(length))
	if _, err := file.ReadAt(bytes, size-int64(len(end))-length); err != nil {
		return err
	}
	footer, c := Root(bytes), checker{16 * len(bytes), mostNesting}
	if !c.schema(footer.Table(schema)) {
		return c.refusal()
	}
	for _, slot := range []int{dictionaries, batches} {
		for blocks, i := footer.Bytes(slot), 0; i < len(blocks); i++ {
			block := blocks[i*blockBytes : (i+1)*blockBytes]
			if _, err := ReadHeader(io.NewSectionReader(file, Signed(block[:8]), Signed(block[8:12])), mostNesting); err != nil {
				return sooner(err)
			}
		}
	}
	return nil
}
