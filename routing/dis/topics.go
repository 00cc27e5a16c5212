package dis

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"deephavengo/connect/kafka"
	"deephavengo/engine/waits"
	"deephavengo/routing/config"
	"deephavengo/routing/link"
	"deephavengo/routing/schema"
)

// topicPatience is how long a broker, or the servers that store a topic's rows, may take before the health says so.
const topicPatience = 10 * time.Second

var errNewSchema = errors.New("the schema changed")

// keepTopics ingests the topics that the configuration names, and starts again from the stored offsets after a failure.
func (s *Server) keepTopics(ctx context.Context, c *config.Config, topics *link.Crew[string]) {
	sources := map[string]config.KafkaSource{}
	if own := c.ImportServer(s.name); own != nil {
		for _, source := range own.Kafka {
			sources[fmt.Sprint(source)] = source // the key may hold a password
		}
	}
	topics.Keep(ctx, slices.Collect(maps.Keys(sources)), func(key string) func(context.Context) {
		return func(ctx context.Context) {
			source := sources[key]
			defer s.topicProblems.Delete(&source)
			for ; ctx.Err() == nil; waits.Sleep(ctx, retryEvery) {
				err := (&topic{KafkaSource: &source, server: s, feeds: map[int32]*feed{}}).ingest(ctx)
				if ctx.Err() == nil && !errors.Is(err, errNewSchema) {
					s.noteTopic(&source, err)
				}
			}
		}
	})
}

// noteTopic records, and logs once, why a topic does not flow.
func (s *Server) noteTopic(source *config.KafkaSource, cause error) {
	if cause == nil {
		s.topicProblems.Delete(source)
		return
	}
	text := fmt.Sprintf("cannot ingest the Kafka topic %q into %s.%s: %v", source.Topic, source.Namespace, source.Table, cause)
	if old, _ := s.topicProblems.Swap(source, text); old != text {
		s.network.Log.Error("cannot ingest a Kafka topic; trying again", "topic", source.Topic, "error", cause)
	}
}

func (s *Server) topicProblem() error {
	var texts []string
	for _, text := range s.topicProblems.Range {
		texts = append(texts, text.(string))
	}
	if slices.Sort(texts); len(texts) == 0 {
		return nil
	}
	return errors.New(strings.Join(texts, "\n"))
}

// watch notices what a consumer that waits for records does not: a new schema, a writer that gave up, a lost broker.
func (t *topic) watch(consumer *kafka.Consumer, stop context.CancelCauseFunc) {
	for waits.Sleep(t.life, retryEvery) {
		now, err := schema.Get(t.life, t.server.network.Source, t.Namespace, t.Table)
		if errors.Is(err, schema.ErrUnknown) || err == nil && !slices.Equal(now.Columns, t.columns) {
			stop(errNewSchema)
		}
		for _, writer := range t.writers.Range {
			if err := writer.(*link.Writer).Err(); err != nil {
				stop(err)
			}
		}
		if err := consumer.Ask(t.life, consumer.Ping); t.life.Err() == nil && (err != nil || !t.proving.Load()) {
			t.server.noteTopic(t.KafkaSource, err)
		}
	}
}
