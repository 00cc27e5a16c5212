package printf

import (
	"unsafe"

	"deephavengo/engine/dtype"
)

// RoomFor is the bytes in which Longs or Doubles can spell n numbers.
func RoomFor(n int) int { return n*len("-2.2250738585072014E-308") + len(room{}) }

// Longs sets each text to its number's, or to "null". They lie side by side after the end of buffer.
func Longs(texts []string, buffer []byte, numbers []int64) {
	for i, n := range numbers {
		start := len(buffer)
		if n == dtype.NullLong {
			buffer = append(buffer, "null"...)
		} else {
			buffer = AppendInteger(buffer, n)
		}
		texts[i] = unsafe.String(&buffer[start], len(buffer)-start)
	}
}

// Doubles is Longs for doubles. Each step of spelling waits for the one before, so it takes a step for many numbers
// before the next, which lets the processor overlap them.
func Doubles(texts []string, buffer []byte, numbers []float64) {
	var batch [64]digitGroups
	for lo := 0; lo < len(numbers); lo += len(batch) {
		some := numbers[lo:min(lo+len(batch), len(numbers))]
		groups := batch[:len(some)]
		for i, x := range some {
			if isOrdinary(x) {
				groups[i].split(x)
			} else {
				groups[i] = digitGroups{}
			}
		}
		for i := range groups {
			groups[i].spell()
		}
		for i, x := range some {
			start := len(buffer)
			switch {
			case isOrdinary(x):
				buffer = groups[i].appendTo(buffer, x)
			case x == dtype.NullDouble:
				buffer = append(buffer, "null"...)
			default:
				buffer = AppendFloat(buffer, x, 64)
			}
			texts[lo+i] = unsafe.String(&buffer[start], len(buffer)-start)
		}
	}
}

// Floats is Doubles for a Plain %f.
func (d *Directive) Floats(texts []string, buffer []byte, numbers []float64) {
	var batch [64]rounded
	scale := int64(PowersOfTen[d.Precision])
	for lo := 0; lo < len(numbers); lo += len(batch) {
		some := numbers[lo:min(lo+len(batch), len(numbers))]
		for i, x := range some {
			batch[i] = roundHalfUp(x, scale)
		}
		for i, x := range some {
			start := len(buffer)
			switch {
			case batch[i].whole >= 0:
				buffer = batch[i].appendTo(buffer, x, d.Precision)
			case x == dtype.NullDouble:
				buffer = d.Text(append(buffer, "null"...), start)
			default:
				buffer = d.Float(buffer, x)
			}
			texts[lo+i] = unsafe.String(&buffer[start], len(buffer)-start)
		}
	}
}
