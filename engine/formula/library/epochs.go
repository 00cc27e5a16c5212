package library

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/formula/expr"
)

// shortUnits are those that functions of epochs have in their names.
var shortUnits = [...]struct {
	name, lower string
	nanos       int64
	to, from    string // Java's names for the conversions
}{
	{"Nanos", "nanos", 1, "", ""}, {"Micros", "micros", 1e3, "", ""},
	{"Millis", "millis", 1e6, ",.toEpochMilli,.getTime", ",Instant.ofEpochMilli"},
	{"Seconds", "seconds", chrono.Second, ",.getEpochSecond,.toEpochSecond", ",Instant.ofEpochSecond"},
}

func epochFunctions() (all []signature) {
	doc := "Converts between a time and a count of units since 1970. Auto chooses the unit by the size of the count."
	inZone := func(name string) signature {
		return macro(name+"ToZonedDateTime", "", types(dtype.Long, dtype.ZoneID), dtype.ZonedDateTime, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, "toZonedDateTime", call(b, name+"ToInstant", args[0]), args[1])
		})
	}
	for _, unit := range shortUnits {
		count := func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, "floorDiv", nanosOf(b, args[0]), long(b, unit.nanos))
		}
		instant := func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return scaled(b, args[0], unit.nanos, dtype.Instant)
		}
		if unit.nanos == 1 {
			count = func(b *expr.Builder, args []*expr.Node) *expr.Node { return nanosOf(b, args[0]) }
			instant = func(b *expr.Builder, args []*expr.Node) *expr.Node { return retype(b, args[0], dtype.Instant) }
		}
		all = append(all, macro("epoch"+unit.name+unit.to, doc, types(moment), dtype.Long, count),
			macro("epoch"+unit.name+"ToInstant"+unit.from, "", types(dtype.Long), dtype.Instant, instant), inZone("epoch"+unit.name))
		doc = ""
	}
	all = append(all, try1("epochAutoToInstant", "", chrono.EpochAuto), inZone("epochAuto"),
		try1("epochAutoToEpochNanos", "", chrono.EpochAuto).returning(dtype.Long),
		macro("Instant.ofEpochSecond", "", types(dtype.Long, dtype.Long), dtype.Instant, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, "+", scaled(b, args[0], chrono.Second, dtype.Instant), args[1])
		}))
	doc = "Converts a count to another unit, rounding toward zero."
	for _, from := range shortUnits {
		for _, to := range shortUnits {
			if from == to {
				continue
			}
			all = append(all, macro(from.lower+"To"+to.name, doc, types(dtype.Long), dtype.Long, func(b *expr.Builder, args []*expr.Node) *expr.Node {
				if from.nanos > to.nanos {
					return scaled(b, args[0], from.nanos/to.nanos, dtype.Long)
				}
				return truncated(b, args[0], to.nanos/from.nanos)
			}))
			doc = ""
		}
	}
	return all
}
