package printf

import (
	"fmt"
	"math"
	"math/big"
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

// Long spells an integer.
func (p *DecimalPattern) Long(x int64) string {
	scaled := big.NewInt(x)
	return p.signed(x < 0, p.digits(scaled.Abs(scaled).Mul(scaled, big.NewInt(p.scale)).String()))
}

// Double spells a number, rounded half to even.
func (p *DecimalPattern) Double(x float64) string {
	size := math.Abs(x * float64(p.scale))
	if math.IsNaN(x) {
		return "NaN"
	} else if math.IsInf(size, 0) {
		return p.signed(x < 0, "∞")
	}
	text := strconv.FormatFloat(size, 'f', -1, 64)
	if _, decimals, _ := strings.Cut(text, "."); len(decimals) > p.decimals {
		text = strconv.FormatFloat(size, 'f', p.decimals, 64)
	}
	return p.signed(math.Signbit(x), p.digits(text))
}

func (p *DecimalPattern) signed(negative bool, digits string) string {
	if negative {
		return p.negative.prefix + digits + p.negative.suffix
	}
	return p.positive.prefix + digits + p.positive.suffix
}

// digits pads and groups a plain number without a sign.
func (p *DecimalPattern) digits(plain string) string {
	whole, decimals, _ := strings.Cut(plain, ".")
	whole, decimals = strings.TrimLeft(whole, "0"), strings.TrimRight(decimals, "0")
	whole = strings.Repeat("0", max(p.leastWhole-len(whole), 0)) + whole
	decimals += strings.Repeat("0", max(p.leastDecimals-len(decimals), 0))
	if whole+decimals == "" {
		return "0"
	}
	for at := len(whole) - p.group; p.group > 0 && at > 0; at -= p.group {
		whole = whole[:at] + "," + whole[at:]
	}
	if decimals == "" {
		return whole
	}
	return whole + "." + decimals
}
