package server

import (
	"context"
	"io"
	"net"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"deephavengo/server/wire"
)

func TestAGateReadsLittleAndClosesUnlessItIsOpened(t *testing.T) {
	for _, opened := range []bool{false, true} {
		ours, theirs := net.Pipe()
		go func() {
			_, _ = theirs.Write(make([]byte, 2*strangerBytes))
			_ = theirs.Close()
		}()
		g := newGate(ours, time.Hour)
		if _, err := io.CopyN(io.Discard, g, strangerBytes); err != nil {
			t.Fatal(err)
		}
		if opened {
			go g.open()
		} else {
			g.expiry.Reset(10 * time.Millisecond)
		}
		if more, _ := io.Copy(io.Discard, g); (more > 0) != opened {
			t.Errorf("opened %v, it read %d bytes more", opened, more)
		}
	}
}

func TestALargeMessageIsReadOnlyAfterTheKey(test *testing.T) {
	large := &flight.HandshakeRequest{Payload: make([]byte, 2*strangerBytes)}
	keyless, t := start(test, Config{}), start(test, Config{})
	brief, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	keyless.expect(codes.DeadlineExceeded, brief, wire.Flight+"Handshake", large)
	t.expect(codes.OK, t.as("Bearer "+t.Key()), wire.Config+"GetConfigurationConstants", large)
}

func TestAConnectionRunsFewCallsWithoutALogin(test *testing.T) {
	t, ends := start(test, Config{}), make(chan error, strangerCalls+1)
	handshake := func() grpc.ClientStream {
		stream, err := t.connection.NewStream(t.Context(), &grpc.StreamDesc{ServerStreams: true, ClientStreams: true}, wire.Flight+"Handshake")
		t.must(err)
		return stream
	}
	for range strangerCalls + 1 { // these stay open, but have logged in
		stream := handshake()
		t.must(stream.SendMsg(&flight.HandshakeRequest{Payload: []byte(t.Key())}))
		t.must(stream.RecvMsg(&flight.HandshakeResponse{}))
	}
	for range strangerCalls + 1 {
		go func(stream grpc.ClientStream) { ends <- stream.RecvMsg(&flight.HandshakeResponse{}) }(handshake())
	}
	if err := <-ends; status.Code(err) != codes.ResourceExhausted {
		t.Fatalf("got %v", err)
	}
}
