package server

import (
	"context"
	"encoding/binary"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"deephavengo/engine/graph"
	"deephavengo/engine/mem"
	"deephavengo/engine/table"
	"deephavengo/server/wire"
)

type tester struct {
	testing.TB
	*Server
	connection *grpc.ClientConn
}

func start(t testing.TB, config Config) tester {
	s, err := Start(graph.New(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	connection, err := grpc.NewClient(fmt.Sprint("127.0.0.1:", s.Port()), grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.ForceCodecV2(wire.Codec{})))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = connection.Close() })
	return tester{t, s, connection}
}

func (t tester) as(authorization string) context.Context {
	return metadata.AppendToOutgoingContext(t.Context(), "authorization", authorization)
}

func (t tester) logIn() context.Context {
	var headers metadata.MD
	err := t.connection.Invoke(t.as(wire.KeyLogin+" "+t.Key()), wire.Config+"GetConfigurationConstants", &wire.Nothing{}, &wire.Nothing{}, grpc.Header(&headers))
	if err != nil {
		t.Fatal(err)
	}
	return t.as(headers.Get("authorization")[0])
}

func (t tester) expect(want codes.Code, login context.Context, method string, request any) { //nolint:revive // the outcome reads best first
	t.Helper()
	if err := t.connection.Invoke(login, method, request, &wire.Nothing{}); status.Code(err) != want {
		t.Fatalf("%s gave %v, not %v", method, err, want)
	}
}

func numbered(id uint32) *wire.Ticket {
	return &wire.Ticket{Name: binary.LittleEndian.AppendUint32([]byte{exportTicket}, id)}
}

func TestEveryMethodNeedsTheKey(test *testing.T) {
	t := start(test, Config{})
	for method := range t.methods {
		for _, login := range []context.Context{t.Context(), t.as("Anonymous"), t.as("Bearer "), t.as(wire.KeyLogin + " wrong")} {
			if !strings.HasSuffix(method, "GetAuthenticationConstants") {
				t.expect(codes.Unauthenticated, login, method, &wire.Nothing{})
			}
		}
	}
}

func TestMalformedMessagesGetAStatus(test *testing.T) {
	t := start(test, Config{})
	for method := range t.methods {
		for _, junk := range []*wire.Outgoing{{}, {Header: []byte{0xFF, 0xFF, 0xFF}}, {Metadata: []byte("\x04\x00\x00\x00junk")}} {
			if strings.HasSuffix(method, "ListFields") {
				continue // it never ends
			}
			err := t.connection.Invoke(t.logIn(), method, junk, &wire.Nothing{})
			if err != nil && strings.Contains(err.Error(), "runtime error") && status.Code(err) != codes.InvalidArgument {
				t.Errorf("%s: %v", method, err)
			}
		}
	}
	t.expect(codes.OK, t.logIn(), wire.Tables+"EmptyTable", &wire.Empty{Result: numbered(1)})
}

func TestLimits(test *testing.T) {
	t := start(test, Config{Limits: Limits{Logins: 2, Exports: 1, MessageBytes: 1000}})
	for range 5 {
		t.logIn() // used once and empty, so it gives way
	}
	first, second := t.logIn(), t.logIn()
	t.expect(codes.OK, first, wire.Tables+"EmptyTable", &wire.Empty{Result: numbered(1)})
	t.expect(codes.ResourceExhausted, first, wire.Tables+"EmptyTable", &wire.Empty{Result: numbered(2)})
	t.expect(codes.OK, first, wire.Sessions+"Release", &wire.OneTicket{Ticket: numbered(1)})
	t.expect(codes.NotFound, first, wire.Tables+"GetExportedTableCreationResponse", numbered(1))
	t.expect(codes.OK, first, wire.Tables+"EmptyTable", &wire.Empty{Result: numbered(2)})
	t.expect(codes.ResourceExhausted, second, wire.Tables+"Update", &wire.Texts{Texts: []string{strings.Repeat("x", 2000)}})
	t.expect(codes.ResourceExhausted, t.as("Bearer "+t.Key()), wire.Config+"GetConfigurationConstants", &wire.Nothing{})
}

func TestAnExpiredLoginFreesItsTables(test *testing.T) {
	t := start(test, Config{Limits: Limits{LoginMillis: 400}})
	held, login := table.Flat(0, nil, nil, table.Describe("held")), t.logIn()
	t.Publish("held", Entry{Table: held})
	held.Release()
	t.expect(codes.OK, login, wire.Sessions+"ExportFromTicket", &wire.TwoTickets{First: &wire.Ticket{Name: []byte("s/held")}, Second: numbered(1)})
	for t.Unpublish("held"); held.TryRetain(); time.Sleep(10 * time.Millisecond) {
		held.Release()
	}
	t.expect(codes.Unauthenticated, login, wire.Config+"GetConfigurationConstants", &wire.Nothing{})
}

func TestABatchCannotDependOnItself(test *testing.T) {
	t := start(test, Config{})
	stream, err := t.connection.NewStream(t.logIn(), &grpc.StreamDesc{ServerStreams: true}, wire.Tables+"Batch")
	if err != nil {
		t.Fatal(err)
	}
	_ = stream.SendMsg(&wire.Batch{Operations: []*wire.Operation{
		{Flatten: &wire.Plain{Source: &wire.Source{Offset: new(int32(1))}}}, {EmptyTable: &wire.Empty{Size: 4}},
		{Flatten: &wire.Plain{Result: numbered(1), Source: &wire.Source{Ticket: numbered(1)}}},
	}})
	for _, want := range []int64{4, 4, 0} {
		var created wire.Created
		if err := stream.RecvMsg(&created); err != nil || created.Size != want || created.Success != (want > 0) {
			t.Fatalf("got %v, %v", &created, err)
		}
	}
}

func TestOtherHostsNeedTLSAndAKey(t *testing.T) {
	for _, config := range []Config{{Host: "0.0.0.0"}, {Host: "::"}, {Host: "0.0.0.0", CertFile: "c", KeyFile: "k", Anonymous: true}} {
		if _, err := Start(graph.New(), config); err == nil || !strings.Contains(err.Error(), "needs TLS") {
			t.Errorf("%+v gave %v", config, err)
		}
	}
}

func TestPagesNeedTheKey(test *testing.T) {
	t, keyless := start(test, Config{}), start(test, Config{Anonymous: true})
	get := func(s tester, want int, target string, headers ...string) *httptest.ResponseRecorder {
		request, response := httptest.NewRequest(http.MethodGet, target, nil), httptest.NewRecorder()
		if strings.HasPrefix(target, "/") {
			request.Host = "localhost"
		}
		if len(headers) > 0 {
			request.Header.Set(headers[0], headers[1])
		}
		if s.serveHTTP(response, request); response.Code != want {
			t.Errorf("%s %v gave %d, not %d", target, headers, response.Code, want)
		}
		return response
	}
	for _, s := range []tester{t, keyless} {
		s.Mount("/", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	}
	get(t, http.StatusUnauthorized, "/?psk=wrong")
	get(t, http.StatusOK, "/", "Authorization", "Bearer "+t.Key())
	get(t, http.StatusOK, "/", "Cookie", strings.Split(get(t, http.StatusOK, "/?psk="+t.Key()).Header().Get("Set-Cookie"), ";")[0])
	get(t, http.StatusForbidden, "http://rebound.test/?psk="+t.Key())
	get(t, http.StatusForbidden, "/?psk="+t.Key(), "Origin", "http://other.test")
	get(keyless, http.StatusOK, "http://localhost/")
	get(keyless, http.StatusForbidden, "http://rebound.test/")
	get(keyless, http.StatusForbidden, "http://localhost/", "Origin", "http://other.test")
	response, err := http.Get(fmt.Sprintf("http://127.0.0.1:%d/?psk=%s", t.Port(), t.Key()))
	if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
		t.Errorf("the shared port gave %v, %v", response, err)
	}
}

func TestARequestThatMightNotFitInMemoryIsNotDecoded(test *testing.T) {
	t := start(test, Config{})
	mem.SetLimit(64 << 20)
	defer mem.SetLimit(0)
	t.expect(codes.ResourceExhausted, t.logIn(), wire.Tables+"Update", &wire.Texts{Texts: make([]string, 200_000)})
}
