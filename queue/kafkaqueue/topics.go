package kafkaqueue

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"deephavengo/engine/fault"
	"deephavengo/engine/waits"
)

// topics describes the topic of events and its topic of states, which has the same partitions.
type topics struct {
	states     string
	id         [16]byte // of the events' topic
	partitions int32
}

func (m *Member) prepareTopics(ctx context.Context) error {
	events, err := m.describe(ctx, m.Topic)
	if err != nil {
		return err
	}
	m.topics = topics{m.Group + "-" + m.Topic + "-state", events.TopicID, int32(len(events.Partitions))}
	states, err := m.describe(ctx, m.topics.states)
	if errors.Is(err, kerr.UnknownTopicOrPartition) {
		replicas, compact := int16(len(events.Partitions[0].Replicas)), map[string]*string{"cleanup.policy": new("compact")}
		_, err = kadm.NewClient(m.client.Client).CreateTopic(ctx, m.topics.partitions, replicas, compact, m.topics.states)
		if err != nil && !errors.Is(err, kerr.TopicAlreadyExists) {
			return fmt.Errorf("cannot create the topic %s: %w", m.topics.states, err)
		}
		for err = kerr.UnknownTopicOrPartition; kerr.IsRetriable(err) && waits.Sleep(ctx, 20*time.Millisecond); {
			states, err = m.describe(ctx, m.topics.states)
		}
	}
	if err == nil && len(states.Partitions) != len(events.Partitions) {
		return m.repartitioned()
	}
	if err == nil && m.DeadLetterTopic != "" {
		_, err = m.describe(ctx, m.DeadLetterTopic)
	}
	return err
}

func (m *Member) repartitioned() error {
	return fault.Input("%s and %s have different numbers of partitions, so keys would be parted from their states; use a new group",
		m.Topic, m.topics.states)
}

// describe asks the brokers, where kadm would answer from a cache.
func (m *Member) describe(ctx context.Context, topic string) (*kmsg.MetadataResponseTopic, error) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &topic}}
	response, err := request.RequestWith(ctx, m.client)
	if err != nil {
		return nil, err
	}
	for _, found := range response.Topics {
		if err := kerr.ErrorForCode(found.ErrorCode); err != nil {
			return nil, fmt.Errorf("topic %s: %w", topic, err)
		}
		if len(found.Partitions) > 0 {
			return &found, nil
		}
	}
	return nil, fmt.Errorf("topic %s: %w", topic, kerr.UnknownTopicOrPartition)
}

// offsets repeats one of kadm's listings until every partition of a topic has answered.
func offsets(ctx context.Context, topic string, list func(context.Context, ...string) (kadm.ListedOffsets, error)) (map[int32]int64, error) {
	for {
		listed, err := list(ctx, topic)
		if err == nil {
			err = listed.Error()
		}
		if err == nil && len(listed[topic]) == 0 {
			err = kerr.UnknownTopicOrPartition
		}
		if kerr.IsRetriable(err) && waits.Sleep(ctx, 50*time.Millisecond) {
			continue
		}
		found := map[int32]int64{}
		listed.Each(func(o kadm.ListedOffset) { found[o.Partition] = o.Offset })
		return found, err
	}
}
