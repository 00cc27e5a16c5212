package library

import (
	_ "embed" // the names of colours
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

// A cell's format is a long, with the background in its upper half and the text's colour in its lower. Each half
// is red, green and blue in 24 bits, and these flags.
const (
	isSet        = 1 << 24
	overrides    = 2 << 24 // shows even when the cell is selected
	isForeground = 4 << 24
	rgbBits      = isSet - 1
)

// colour is one half of a format. Zero is NO_FORMATTING.
type colour uint32

// Spelled lets the value be exported as its text.
func (colour) Spelled() {}

func (c colour) String() string {
	return fmt.Sprintf("Color{%d,%d,%d,255}", uint8(c>>16), uint8(c>>8), uint8(c))
}

//go:embed colours.txt
var colourTable string

var namedColours = sync.OnceValue(func() map[string]colour {
	all := map[string]colour{"NO_FORMATTING": 0}
	for line := range strings.Lines(colourTable) {
		name, digits, _ := strings.Cut(strings.TrimSpace(line), " ")
		rgb, _ := strconv.ParseUint(digits, 16, 24)
		all[name] = isSet | colour(rgb)
	}
	return all
})

func parseColour(text string) (colour, error) {
	if digits, ok := strings.CutPrefix(text, "#"); ok {
		if rgb, err := strconv.ParseUint(digits, 16, 24); err == nil {
			return isSet | colour(rgb), nil
		}
	} else if named, ok := namedColours()[strings.ToUpper(text)]; ok {
		return named, nil
	}
	return 0, notA(text, typeOf[colour]())
}

func rgb(r, g, b int64) (colour, error) {
	if (r|g|b)>>8 != 0 {
		return 0, fmt.Errorf("red, green and blue are from 0 to 255, not %d, %d and %d", r, g, b)
	}
	return colour(isSet | r<<16 | g<<8 | b), nil
}

func hsl(hue, saturation, lightness float64) (colour, error) {
	if !(0 <= saturation && saturation <= 100 && 0 <= lightness && lightness <= 100) {
		return 0, fmt.Errorf("saturation and lightness are from 0 to 100, not %v and %v", saturation, lightness)
	}
	if math.IsNaN(hue) || math.IsInf(hue, 0) {
		return 0, fmt.Errorf("a hue is a finite number of degrees, not %v", hue)
	}
	channel := func(phase float64) int64 {
		k, l := math.Mod(phase+hue/30, 12), lightness/100
		return int64(255*(l-saturation/100*min(l, 1-l)*max(-1, min(k-3, 9-k, 1))) + 0.5)
	}
	return rgb(channel(0), channel(8), channel(4))
}

func (c colour) background() int64 { return int64(c) << 32 }

func (c colour) foreground() int64 { return int64(c) | isForeground }

// readable is the colour as a background, under black or pale text.
func (c colour) readable() int64 {
	if 299*(c>>16&255)+587*(c>>8&255)+114*(c&255) >= 128_000 {
		return c.background() | isSet
	}
	return c.background() | isSet | 0xE0E0E0
}

// format is like readable, but leaves NO_FORMATTING as it is.
func (c colour) format() int64 { return c.readable() * int64(min(c, 1)) }

// halfOf returns the colour of a format: its text's if that is wanted and was set, else its background.
func halfOf(format int64, ofText bool) colour {
	if ofText && format&isForeground != 0 {
		return colour(format) & (isSet | rgbBits)
	}
	return colour(format>>32) & (isSet | rgbBits)
}

// paint takes a Color, its name, or a format.
var paint = dtype.Opaque("colour")

// asFormat returns a paint as a long. Null is no formatting.
func asFormat(b *expr.Builder, x *expr.Node) *expr.Node {
	if x.Type == dtype.String {
		x = call(b, "color", x)
	}
	if x.Type == typeOf[colour]() {
		x = call(b, "toLong", x)
	}
	return call(b, "replaceIfNull", convert(b, x, dtype.Long), long(b, 0))
}

func formatOf(names, doc string, ofText bool, format func(colour) int64) []signature {
	core := fn1(names, "", func(x int64) int64 { return format(halfOf(x, ofText)) })
	return []signature{
		macro(names, doc, types(paint), dtype.Long, func(b *expr.Builder, args []*expr.Node) *expr.Node { return core.on(b, asFormat(b, args[0])) }),
		try3(names, "", func(r, g, b int64) (int64, error) {
			c, err := rgb(r, g, b)
			return format(c), err
		}),
	}
}

func heatmap(names, doc string, ofText bool, format func(colour) int64) signature {
	core := &expr.Func{Name: names, Result: dtype.Long, Cost: 2 * scalarCost, Kernel: func(c expr.Call) vec.Vector {
		values, lows, highs := read[float64](c.Args[0]), read[float64](c.Args[1]), read[float64](c.Args[2])
		colds, hots, out := read[int64](c.Args[3]), read[int64](c.Args[4]), c.Out()
		for i := range c.N {
			x, low, high, cold, hot := values.at(i), lows.at(i), highs.at(i), halfOf(colds.at(i), ofText), halfOf(hots.at(i), ofText)
			mixed := colour(isSet)
			if heat := (x - low) / (high - low); x <= low {
				mixed = cold
			} else if x >= high {
				mixed = hot
			} else if !math.IsNaN(heat) {
				for shift := 0; shift < 24; shift += 8 {
					from, to := float64(uint8(cold>>shift)), float64(uint8(hot>>shift))
					mixed |= colour(from+float64(heat*(to-from))) << shift
				}
			}
			vec.Values[int64](out)[i] = format(mixed)
		}
		return out
	}}
	return macro(names, doc, types(dtype.Double, dtype.Double, dtype.Double, paint, paint), dtype.Long, func(b *expr.Builder, args []*expr.Node) *expr.Node {
		return b.Apply(core, args[0], args[1], args[2], asFormat(b, args[3]), asFormat(b, args[4]))
	})
}

func colourFunctions() []signature {
	both := func(b *expr.Builder, args []*expr.Node) *expr.Node {
		half := len(args) / 2
		return call(b, "|", call(b, "bg", args[:half]...), call(b, "fg", args[half:]...))
	}
	return slices.Concat([]signature{
		try1("color", "A colour by its name, such as RED, by #RRGGBB, or by its parts.", parseColour), try3("colorRGB", "", rgb),
		fn1("colorRGB", "", func(packed int32) colour { return isSet | colour(packed)&rgbBits }), try3("colorHSL", "", hsl),
		text1(".toHex", "", func(text []byte, c colour) []byte { return fmt.Appendf(text, "#%06X", uint32(c&rgbBits)) }),
		fn1("toLong", "A cell's format: a background, text, or a background under text that can be read.", colour.format),
		macro("toLong,valueOf", "", types(paint), dtype.Long, func(b *expr.Builder, args []*expr.Node) *expr.Node { return asFormat(b, args[0]) }),
	},
		formatOf("bg,background", "", false, colour.background), formatOf("fg,foreground", "", true, colour.foreground),
		formatOf("bgfga,backgroundForegroundAuto", "", false, colour.readable),
		[]signature{
			macro("bgfg,backgroundForeground", "", types(paint, paint), dtype.Long, both),
			macro("bgfg", "", slices.Repeat(types(dtype.Long), 6), dtype.Long, both),
			heatmap("heatmap", "A format between two colours, by where a value lies between two limits.", false, colour.format),
			heatmap("heatmapFg,heatmapForeground", "", true, colour.foreground),
		},
		formatOf("bgo,backgroundOverride", "A format that shows even when its cell is selected, and the tests for one.", false,
			func(c colour) int64 { return (c | overrides).background() }),
		formatOf("fgo,foregroundOverride", "", true, func(c colour) int64 { return (c | overrides).foreground() }),
		[]signature{
			fn1("isBackgroundSelectionOverride", "", func(format int64) bool { return format>>32&overrides != 0 }),
			fn1("isForegroundSelectionOverride", "", func(format int64) bool { return format&overrides != 0 }),
		},
	)
}
