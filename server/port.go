package server

import (
	"errors"
	"io"
	"net"
	"time"
)

// greetingTime is how long a new connection has to show the key.
const greetingTime = 10 * time.Second

// port deals the connections of one listener to gRPC and to the web server, by their first bytes.
type port struct {
	net.Listener
	rpc, web *side
	done     chan struct{}
}

// side is the listener of one protocol.
type side struct {
	*port
	connections chan net.Conn
}

func share(listener net.Listener) *port {
	p := &port{Listener: listener, done: make(chan struct{})}
	p.rpc, p.web = &side{p, make(chan net.Conn)}, &side{p, make(chan net.Conn)}
	go p.accept()
	return p
}

func (p *port) accept() {
	defer close(p.done)
	for {
		connection, err := p.Accept()
		switch {
		case err == nil:
			go p.deal(connection)
		case errors.Is(err, net.ErrClosed):
			return
		default: // out of file descriptors, until some connection ends
			time.Sleep(50 * time.Millisecond)
		}
	}
}

func (p *port) deal(accepted net.Conn) {
	const http2Greeting = "PRI "
	connection, first := newGate(accepted, greetingTime), make([]byte, len(http2Greeting))
	if _, err := io.ReadFull(connection, first); err != nil {
		_ = connection.Close()
		return
	}
	connection.first = first
	to := p.web
	if string(first) == http2Greeting {
		to = p.rpc
	}
	select {
	case to.connections <- connection:
	case <-p.done:
		_ = connection.Close()
	}
}

func (s *side) Accept() (net.Conn, error) {
	select {
	case connection := <-s.connections:
		return connection, nil
	case <-s.done:
		return nil, net.ErrClosed
	}
}
