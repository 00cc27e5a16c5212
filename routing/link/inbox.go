package link

import (
	"sync"

	"deephavengo/engine/fault"
	"deephavengo/routing/block"
	"deephavengo/routing/store"
	"deephavengo/server/wire"
)

// bufferBytes holds a block of the usual size.
const bufferBytes = 1<<20 + 64<<10

var buffers = sync.Pool{New: func() any { return new([bufferBytes]byte) }}

// inbox receives appends into memory that is used again, since clearing fresh pages costs more than filling them.
type inbox struct{ lent []*[bufferBytes]byte }

func (in *inbox) allocate(size int) ([]byte, error) {
	if size < bufferBytes/8 || size > bufferBytes {
		return make([]byte, size), nil
	}
	buffer := buffers.Get().(*[bufferBytes]byte)
	in.lent = append(in.lent, buffer)
	return buffer[:size:size], nil
}

// release ends the life of the blocks that were received.
func (in *inbox) release() {
	for _, buffer := range in.lent {
		buffers.Put(buffer)
	}
	in.lent = nil
}

func (in *inbox) receive(from stream) (store.Location, []block.Block, error) {
	frame := wire.Incoming{Allocate: in.allocate}
	request, err := receiveIn[appendRequest](from, &frame)
	var blocks []block.Block
	for bytes := 0; err == nil && len(blocks) < request.Blocks; bytes += len(frame.Body) {
		if bytes >= callBytes {
			return request.Location, nil, fault.Input("an append takes no block after its first %d bytes", callBytes)
		}
		if len(blocks) > 0 {
			frame.Body = nil
			err = from.RecvMsg(&frame)
		}
		if err == nil {
			_, err = block.Parse(frame.Body)
		}
		blocks = append(blocks, frame.Body)
	}
	return request.Location, blocks, err
}
