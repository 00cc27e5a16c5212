package main

import (
	"deephavengo/engine/exec"
	"deephavengo/queue/orderbook"
	"deephavengo/queue/orderbook/booktables"
)

func init() {
	register("order_book", func(c *call) (any, error) {
		var options orderbook.Options
		orders := c.table(0)
		c.decode(1, &options)
		return compute(c, func(ctx *exec.Context) (tuple, error) {
			book, err := booktables.New(ctx, orders, options)
			if err != nil {
				return nil, err
			}
			return tuple{book.Fills, book.Depth, book.Rejects, handle{value: book}}, nil
		})
	})
	register("order_book_close", func(c *call) (any, error) {
		book := argument(c, 0, valueOf[*booktables.Tables])
		return nil, c.run(func(ctx *exec.Context) error {
			if err := updateGraph.Flush(ctx); err != nil {
				return err
			}
			return book.Close()
		})
	})
}
