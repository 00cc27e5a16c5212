package server

import (
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// What a connection may do before one of its calls or requests has shown the key.
const (
	strangerBytes = 128 << 10
	strangerCalls = 16
)

// gate is a connection that is read only so far, and lasts only so long, until it is opened. gRPC buffers a whole
// message before a handler sees it, so a handler's own check comes too late to bound memory.
type gate struct {
	net.Conn
	// first is read again before the rest, of which allowance bytes may be read before the gate opens.
	first     []byte
	allowance int
	// keyless counts the running calls that have no login.
	keyless atomic.Int32

	expiry  *time.Timer
	settled chan struct{}
	settle  func()
}

func newGate(connection net.Conn, patience time.Duration) *gate {
	g := &gate{Conn: connection, allowance: strangerBytes, settled: make(chan struct{})}
	g.settle = sync.OnceFunc(func() { close(g.settled) })
	g.expiry = time.AfterFunc(patience, func() { _ = g.Close() })
	return g
}

func (g *gate) open() {
	g.expiry.Stop()
	g.settle()
}

func (g *gate) Close() error {
	defer g.settle()
	return g.Conn.Close()
}

// Read waits at the end of the allowance: a call's data may come before its handler has checked its key.
func (g *gate) Read(into []byte) (int, error) {
	if len(g.first) > 0 {
		n := copy(into, g.first)
		g.first = g.first[n:]
		return n, nil
	}
	if g.allowance == 0 {
		<-g.settled
		return g.Conn.Read(into)
	}
	n, err := g.Conn.Read(into[:min(len(into), g.allowance)])
	g.allowance -= n
	return n, err
}

// gateAddress leads from a call to its connection, of which both gRPC and net/http show only the address.
type gateAddress struct {
	net.Addr
	gate *gate
}

func (g *gate) LocalAddr() net.Addr { return gateAddress{g.Conn.LocalAddr(), g} }
