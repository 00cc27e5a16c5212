package link

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/status"

	"deephavengo/routing/block"
	"deephavengo/routing/store"
)

// mostIdleLanes are kept open on a connection.
const mostIdleLanes = 16

// lane is an exchange that carries one append after another, since opening one costs more than a small append.
type lane struct {
	stream
	end context.CancelFunc
}

func (c *connection) lane(ctx context.Context) (lane, error) {
	select {
	case l := <-c.idle:
		return l, nil
	default:
	}
	life, end := context.WithCancel(context.Background())
	defer context.AfterFunc(ctx, end)()
	opened, failed := make(chan stream, 1), make(chan error, 1)
	go func() {
		defer end()
		failed <- c.client.Exchange(life, appendCall, func(s grpc.ClientStream) error {
			opened <- s
			<-s.Context().Done()
			return status.FromContextError(s.Context().Err()).Err()
		})
	}()
	select {
	case s := <-opened:
		return lane{s, end}, nil
	case err := <-failed:
		return lane{}, err
	}
}

func (c *connection) append(ctx context.Context, to store.Location, blocks []block.Block) (result store.Status, err error) {
	l, err := c.lane(ctx)
	if err != nil {
		return result, err
	}
	spare := context.AfterFunc(ctx, l.end)
	if err = sendAppend(l, to, blocks); err == nil || errors.Is(err, io.EOF) { // after EOF, receiving gives the cause
		result, err = receive[store.Status](l)
	}
	if spare() && err == nil {
		select {
		case c.idle <- l:
			return result, nil
		default:
		}
	}
	l.end()
	return result, err
}
