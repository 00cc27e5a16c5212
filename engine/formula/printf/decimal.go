package printf

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// DecimalPattern is a pattern of Java's DecimalFormat, in the symbols of the United States.
type DecimalPattern struct {
	positive, negative                         affixes
	leastWhole, leastDecimals, decimals, group int
	scale                                      int64
}

type affixes struct{ prefix, suffix string }

// subpattern captures the prefix, the whole digits, the point, the fixed and optional decimals, and the suffix.
var subpattern = sync.OnceValue(func() *regexp.Regexp {
	const affix = `((?:'[^']*'|[^#0,.;'¤‰])*)`
	return regexp.MustCompile(`^` + affix + `([#,]*[0,]*)(?:(\.)(0*)(#*))?` + affix + `$`)
})

// ParseDecimalPattern compiles a pattern. It refuses exponents and currency signs.
func ParseDecimalPattern(pattern string) (*DecimalPattern, error) {
	first, second, hasNegative := strings.Cut(pattern, ";")
	parts, negative := subpattern().FindStringSubmatch(first), subpattern().FindStringSubmatch(second)
	if parts == nil || negative == nil || parts[2]+parts[4]+parts[5] == "" || strings.HasSuffix(parts[2], ",") {
		return nil, fmt.Errorf("the number pattern %q is malformed, or has an exponent, ¤ or ‰, which are not supported", pattern)
	}
	whole, fixed, optional := parts[2], parts[4], parts[5]
	p := &DecimalPattern{leastWhole: strings.Count(whole, "0"), leastDecimals: len(fixed), decimals: len(fixed + optional), scale: 1}
	if comma := strings.LastIndexByte(whole, ','); comma >= 0 {
		p.group = len(whole) - comma - 1
	}
	if parts[3] != "" && p.leastWhole+p.leastDecimals == 0 { // Java reads #.## as 0.## and .## as .0#
		p.leastWhole, p.leastDecimals = min(len(whole), 1), 1-min(len(whole), 1)
	}
	p.positive = affixes{p.unquote(parts[1]), p.unquote(parts[6])}
	p.negative = affixes{"-" + p.positive.prefix, p.positive.suffix}
	if given := (affixes{p.unquote(negative[1]), p.unquote(negative[6])}); hasNegative && second != "" && given != p.positive {
		p.negative = given
	}
	return p, nil
}

// unquote returns an affix's text, and notes a percent sign outside quotes.
func (p *DecimalPattern) unquote(affix string) string {
	const apostrophe = "\x00"
	pieces := strings.Split(strings.ReplaceAll(affix, "''", apostrophe), "'")
	for i := 0; i < len(pieces); i += 2 {
		if strings.Contains(pieces[i], "%") {
			p.scale = 100
		}
	}
	return strings.ReplaceAll(strings.Join(pieces, ""), apostrophe, "'")
}

// AppendLong spells an integer.
func (p *DecimalPattern) AppendLong(text []byte, x int64) []byte {
	var room [24]byte
	plain := strconv.AppendUint(room[:0], uint64(max(x, -x)), 10)
	if p.scale == 100 {
		plain = append(plain, "00"...)
	}
	around := p.affixesOf(x < 0)
	return append(p.appendDigits(append(text, around.prefix...), plain), around.suffix...)
}

// AppendDouble spells a number, rounded half to even.
func (p *DecimalPattern) AppendDouble(text []byte, x float64) []byte {
	if math.IsNaN(x) {
		return append(text, "NaN"...)
	}
	size, around := math.Abs(x*float64(p.scale)), p.affixesOf(math.Signbit(x))
	if text = append(text, around.prefix...); math.IsInf(size, 0) {
		return append(append(text, "∞"...), around.suffix...)
	}
	var room room
	plain, ok := appendOrdinary(room[:0], size)
	if !ok {
		plain = strconv.AppendFloat(room[:0], size, 'f', -1, 64)
	}
	if point := bytes.IndexByte(plain, '.'); point >= 0 && len(plain)-point-1 > p.decimals {
		plain = strconv.AppendFloat(room[:0], size, 'f', p.decimals, 64)
	}
	return append(p.appendDigits(text, plain), around.suffix...)
}

func (p *DecimalPattern) affixesOf(negative bool) *affixes {
	if negative {
		return &p.negative
	}
	return &p.positive
}

// appendDigits pads and groups a plain number without a sign.
func (p *DecimalPattern) appendDigits(text, plain []byte) []byte {
	whole, decimals, _ := bytes.Cut(plain, []byte("."))
	whole, decimals = bytes.TrimLeft(whole, "0"), bytes.TrimRight(decimals, "0")
	wholeDigits, decimalDigits := max(len(whole), p.leastWhole), max(len(decimals), p.leastDecimals)
	if wholeDigits+decimalDigits == 0 {
		return append(text, '0')
	}
	for left := wholeDigits; left > 0; left-- {
		if p.group > 0 && left < wholeDigits && left%p.group == 0 {
			text = append(text, ',')
		}
		if text = append(text, '0'); left <= len(whole) {
			text[len(text)-1] = whole[len(whole)-left]
		}
	}
	if decimalDigits > 0 {
		text = append(append(text, '.'), decimals...)
	}
	for range decimalDigits - len(decimals) {
		text = append(text, '0')
	}
	return text
}
