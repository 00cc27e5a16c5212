package dis_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"deephavengo/routing/link"
	rt "deephavengo/routing/routingtest"
	"deephavengo/routing/schema"
	"deephavengo/routing/store"
)

func TestATopicIsIngestedOnceAcrossRestartsAndMembers(t *testing.T) {
	broker := rt.Must(kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "t")))(t)
	t.Cleanup(broker.Close)
	producer := rt.Must(kgo.NewClient(kgo.SeedBrokers(broker.ListenAddrs()...), kgo.DefaultProduceTopic("t")))(t)
	defer producer.Close()
	produce := func(day int, lo, hi int64) {
		records := []*kgo.Record{{Value: []byte("no JSON")}}
		for _, n := range rt.Between(lo, hi) {
			records = append(records, &kgo.Record{Value: fmt.Appendf(nil, `{"n": %d}`, n), Timestamp: time.Date(2026, 1, day, 12, 0, 0, 0, time.UTC)})
		}
		rt.Check(t, producer.ProduceSync(t.Context(), records...).FirstErr())
	}
	fields := fmt.Sprintf("storage: one, failoverGroup: g, kafka: [{namespace: N, tableName: T, topic: t, "+
		"properties: {bootstrap.servers: %q}, options: {fields: {N: n}}}]", broker.ListenAddrs()[0])
	c := rt.New(t, "a: "+fields, "b: "+fields)
	rt.Check(t, schema.Add(t.Context(), c.Source, "N", "T", &schema.Schema{Kind: schema.Partitioned, PartitionColumn: "Date", Columns: columns}))
	locationOf := func(server, day string) (l store.Location) {
		rt.Eventually(t, day+" has a location", func() bool {
			return slices.ContainsFunc(rt.Must(link.List(t.Context(), c.Servers[server], "N", "T"))(t), func(s store.Status) bool {
				l = s.Location
				return l.Partition == day
			})
		})
		return l
	}

	produce(1, 0, 10)
	c.Start("a")
	first := locationOf("a", "2026-01-01")
	awaitCopy(c, "a", first, 0, 10)
	c.Stop("a")
	produce(1, 10, 20)
	produce(2, 20, 30)
	produce(1, 30, 40) // late, so it joins the day that has begun
	c.Start("a", "b")
	produce(2, 40, 50)
	for _, server := range []string{"a", "b"} {
		awaitCopy(c, server, first, 0, 20)
		awaitCopy(c, server, locationOf(server, "2026-01-02"), 20, 50)
	}
}

func TestHealthShowsATopicThatDoesNotFlow(t *testing.T) {
	broker := rt.Must(kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "t")))(t)
	closeBroker := sync.OnceFunc(broker.Close)
	t.Cleanup(closeBroker)
	c := rt.New(t, fmt.Sprintf("a: storage: one, kafka: [{namespace: N, tableName: T, topic: t, "+
		"properties: {bootstrap.servers: %q, default.api.timeout.ms: 2000}}]", broker.ListenAddrs()[0]))
	c.Start("a")
	awaitHealth := func(text string) {
		t.Helper()
		rt.Eventually(t, "the health has "+text, func() bool { return strings.Contains(fmt.Sprint(c.Servers["a"].Healthy()), text) })
	}
	awaitHealth(`cannot ingest the Kafka topic "t" into N.T`)
	rt.Check(t, schema.Add(t.Context(), c.Source, "N", "T", &schema.Schema{Kind: schema.Partitioned, PartitionColumn: "Date", Columns: columns}))
	awaitHealth("<nil>")
	closeBroker()
	awaitHealth("Kafka at ")
	c.Route("a: storage: one")
	awaitHealth("<nil>")
}
