package link

import (
	"context"
	"errors"
	"fmt"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"deephavengo/engine/fault"
	"deephavengo/routing/block"
	"deephavengo/routing/config"
	"deephavengo/routing/store"
)

// peer is a server in another process. Each call looks up its address anew.
type peer struct {
	network *Network
	name    string
}

// call sends a request, and lets listen read the answer.
func (p peer) call(ctx context.Context, port config.Port, name string, request any, listen func(stream) error) error {
	return p.reach(ctx, port, func(c *connection) error {
		return c.client.Exchange(ctx, name, func(s grpc.ClientStream) error {
			if err := send(s, request); err != nil && !errors.Is(err, io.EOF) { // after EOF, receiving gives the cause
				return err
			}
			_ = s.CloseSend()
			return listen(s)
		})
	})
}

// reach runs work on a connection, and tells a refusal from a server that is gone.
func (p peer) reach(ctx context.Context, port config.Port, work func(*connection) error) error {
	current := p.network.Source.Current()
	endpoint, up := current.Endpoint(p.name)
	if !up {
		return fmt.Errorf("%w %s: it is not running", ErrUnreachable, p.name)
	}
	address, _ := current.Address(p.name, port)
	to := route{address, endpoint.TLS}
	c, err := p.network.connect(ctx, to)
	if err != nil {
		return fmt.Errorf("%w %s: %v", ErrUnreachable, p.name, err) //nolint:errorlint // a dial that timed out was not cancelled
	}
	err = work(c)
	failure, isStatus := status.FromError(err)
	switch code := failure.Code(); {
	case err == nil || !isStatus && !errors.Is(err, io.EOF):
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case code == codes.InvalidArgument || code == codes.Unimplemented:
		return fault.Input("%s: %s", p.name, failure.Message())
	case code == codes.Unavailable || code == codes.Unauthenticated:
		p.network.forget(to, c)
	}
	return fmt.Errorf("%w %s at %s: %s", ErrUnreachable, p.name, address, failure.Message())
}

func (p peer) Watch(ctx context.Context, namespace, table string, each func([]store.Status) error) error {
	return p.call(ctx, config.TableDataPort, watchCall, store.Location{Namespace: namespace, Table: table}, func(s stream) error {
		for {
			statuses, err := receive[[]store.Status](s)
			if err == nil {
				err = each(statuses)
			}
			if err != nil {
				return err
			}
		}
	})
}

func (p peer) Survey(ctx context.Context, namespace, table string) (result Survey, err error) {
	err = p.call(ctx, config.TableDataPort, surveyCall, store.Location{Namespace: namespace, Table: table}, func(s stream) (err error) {
		result, err = receive[Survey](s)
		return err
	})
	return result, err
}

func (p peer) Read(ctx context.Context, r store.Range, each func(block.Block) error) error {
	return p.call(ctx, config.TableDataPort, readCall, r, func(s stream) error {
		return receiveBlocks(s, func(b block.Block) error {
			if b.First() != r.From || b.End() > r.To {
				return fault.Input("%s sent the rows from %d of %v in place of those from %d", p.name, b.First(), r.Location, r.From)
			}
			r.From = b.End()
			return each(b)
		})
	})
}

func (p peer) Append(ctx context.Context, l store.Location, blocks []block.Block) (result store.Status, err error) {
	err = p.reach(ctx, config.TailerPort, func(c *connection) (err error) {
		result, err = c.append(ctx, l, blocks)
		return err
	})
	return result, err
}

func (p peer) Settle(ctx context.Context, to store.Status) (result store.Status, err error) {
	err = p.call(ctx, config.TailerPort, settleCall, to, func(s stream) (err error) {
		result, err = receive[store.Status](s)
		return err
	})
	return result, err
}
