package main

import (
	"context"
	"sync"

	"deephavengo/connect/kafka"
	"deephavengo/engine/exec"
	"deephavengo/engine/ops/source"
)

var (
	consuming, stopConsuming = context.WithCancel(context.Background())
	consumers                sync.WaitGroup
)

func init() {
	register("kafka_topics", func(c *call) (any, error) {
		var config map[string]string
		c.decode(0, &config)
		return compute(c, func(ctx *exec.Context) ([]string, error) { return kafka.Topics(ctx, config) })
	})
	register("kafka_error_log", func(c *call) (any, error) {
		return compute(c, func(*exec.Context) (tuple, error) {
			log, err := kafka.NewErrorLog(updateGraph)
			if err != nil {
				return nil, err
			}
			return tuple{log.Table, handle{value: log}}, nil
		})
	})
	register("kafka_consumer", newConsumer)
	register("kafka_run_consumer", func(c *call) (any, error) {
		if consumer := argument(c, 0, valueOf[*kafka.Consumer]); c.err == nil {
			consumers.Go(func() { consumer.Run(consuming) })
		}
		return nil, nil
	})
	register("kafka_stop_consumers", func(c *call) (any, error) {
		stopConsuming()
		stopped := make(chan struct{})
		go func() {
			consumers.Wait()
			close(stopped)
		}()
		return nil, c.run(func(ctx *exec.Context) error { return ctx.Wait(stopped) })
	})
	register("kafka_producer", newProducer)
	register("kafka_start_producer", func(c *call) (any, error) {
		producer, t, initial := argument(c, 0, valueOf[*kafka.Producer]), c.table(1), c.flag(2)
		return nil, c.run(func(ctx *exec.Context) error { return producer.Start(ctx, t, initial) })
	})
	register("kafka_stop_producer", func(c *call) (any, error) {
		return nil, c.run(argument(c, 0, valueOf[*kafka.Producer]).Stop)
	})
}

func newConsumer(c *call) (any, error) {
	var spec kafka.Consume
	c.decode(0, &spec)
	errorLog := argument(c, 1, valueOf[*source.Publisher])
	return compute(c, func(ctx *exec.Context) (tuple, error) {
		consumer, err := kafka.NewConsumer(ctx, updateGraph, spec, errorLog)
		if err != nil {
			return nil, err
		}
		return tuple{consumer.Rows.Table, consumer.Partitions.Table, handle{value: consumer}}, nil
	})
}

func newProducer(c *call) (any, error) {
	var spec kafka.Produce
	c.decode(0, &spec)
	like := c.table(1)
	return compute(c, func(ctx *exec.Context) (tuple, error) {
		producer, err := kafka.NewProducer(ctx, like, spec)
		if err != nil {
			return nil, err
		}
		return tuple{handle{value: producer}, producer.KeyColumns()}, nil
	})
}
