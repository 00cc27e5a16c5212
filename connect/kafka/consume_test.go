package kafka

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"deephavengo/engine/exec"
	"deephavengo/engine/graph"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newConsumer reads the values from a broker in this process, into a graph that only steps by hand.
func newConsumer(t *testing.T, count int, value string) (*Consumer, *graph.Graph, *kfake.Cluster) {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "t"))
	check(t, err)
	t.Cleanup(cluster.Close)
	writer, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.DefaultProduceTopic("t"), kgo.ProducerBatchCompression(kgo.NoCompression()))
	check(t, err)
	defer writer.Close()
	records := make([]*kgo.Record, count)
	for i := range records {
		records[i] = kgo.StringRecord(value)
	}
	check(t, writer.ProduceSync(t.Context(), records...).FirstErr())
	g := graph.New()
	g.SetManual(true)
	log, err := NewErrorLog(g)
	check(t, err)
	t.Cleanup(log.Table.Release)
	c, err := NewConsumer(exec.New(nil), g, Consume{
		Config: map[string]string{"bootstrap.servers": cluster.ListenAddrs()[0], "group.id": "g", "auto.offset.reset": "earliest"},
		Topic:  "t", Key: Spec{Kind: "ignore"}, Value: Spec{Kind: "simple", Columns: []string{"V"}, Types: []string{"java.lang.String"}},
	}, log)
	check(t, err)
	c.Partitions.Table.Release()
	return c, g, cluster
}

func TestASlowGraphHoldsBackReadingAndCommits(t *testing.T) {
	const size, count = 512 << 10, 80
	c, g, _ := newConsumer(t, count, strings.Repeat("x", size))
	defer c.Close()
	defer c.Rows.Table.Release()
	work := exec.New(nil)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	readWhileThereIsRoom := func() {
		for c.awaitRoom(stopped) && c.added < count {
			check(t, c.take(work, c.PollRecords(t.Context(), 0)))
		}
	}
	expectCommitted := func(want int64) {
		t.Helper()
		c.commit(t.Context())
		offsets, err := c.admin.FetchOffsets(t.Context(), "g")
		check(t, err)
		if got, _ := offsets.Lookup("t", 0); got.At != want {
			t.Fatalf("committed %d, not %d", got.At, want)
		}
	}
	readWhileThereIsRoom()
	held := c.added
	if held*size > mostHeldBytes+4<<20 {
		t.Fatalf("%d records wait for the graph", held)
	}
	expectCommitted(0)
	check(t, g.Step(work))
	readWhileThereIsRoom()
	expectCommitted(held)
	check(t, g.Step(work))
	expectCommitted(count)
}

func TestAConsumerEndsWithItsTable(t *testing.T) {
	c, _, _ := newConsumer(t, 1, "x")
	time.AfterFunc(10*time.Millisecond, c.Rows.Table.Release)
	c.Run(t.Context())
	if !c.PollFetches(t.Context()).IsClientClosed() {
		t.Fatal("the client is still open")
	}
}

func TestARefusalFailsTheTable(t *testing.T) {
	c, g, cluster := newConsumer(t, 0, "")
	defer c.Rows.Table.Release()
	id := cluster.TopicInfo("t").TopicID
	cluster.ControlKey(int16(kmsg.Fetch), func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		response := request.ResponseKind().(*kmsg.FetchResponse)
		refused := []kmsg.FetchResponseTopicPartition{kmsg.NewFetchResponseTopicPartition()}
		refused[0].ErrorCode = kerr.TopicAuthorizationFailed.Code
		response.Topics = []kmsg.FetchResponseTopic{{Topic: "t", TopicID: id, Partitions: refused}}
		return response, nil, true
	})
	c.Run(t.Context())
	check(t, g.Step(exec.New(nil)))
	if err := c.Rows.Table.Node().Err(); err == nil || !strings.Contains(err.Error(), "TOPIC_AUTHORIZATION_FAILED") {
		t.Fatal(err)
	}
}

func FuzzJAAS(f *testing.F) {
	f.Add(`a b`, `x"; username="y\`)
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	f.Fuzz(func(t *testing.T, user, password string) {
		gotUser, gotPassword := jaasLogin(`Module required username="` + quote(user) + `" password = "` + quote(password) + `";`)
		if gotUser != user || gotPassword != password {
			t.Fatal(strconv.Quote(gotUser), strconv.Quote(gotPassword))
		}
	})
}
