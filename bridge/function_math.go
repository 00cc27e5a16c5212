package main

/*
#cgo LDFLAGS: -lm
#include <math.h>
#include <stdint.h>
#include <string.h>

#define DH_UNARY(X) X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh) \
	X(exp) X(exp2) X(expm1) X(log) X(log2) X(log10) X(log1p) X(cbrt) X(erf) X(erfc)
#define DH_BINARY(X) X(pow) X(atan2) X(fmod) X(copysign)

typedef struct {
	double (*unary)(double);
	double (*binary)(double, double);
} dh_math;

static dh_math dh_find_math(const char *name) {
#define DH_FIND_UNARY(f) if (strcmp(name, #f) == 0) return (dh_math){.unary = f};
#define DH_FIND_BINARY(f) if (strcmp(name, #f) == 0) return (dh_math){.binary = f};
	DH_UNARY(DH_FIND_UNARY) DH_BINARY(DH_FIND_BINARY)
	return (dh_math){0};
}

static void dh_map_math(dh_math f, double *dst, const double *x, long x_keep, const double *y, long y_keep, const uint64_t *rows, long words) {
	for (long at = 0; at < words; at++) {
		for (uint64_t word = rows[at]; word != 0; word &= word - 1) {
			long row = at * 64 + __builtin_ctzll(word);
			dst[row] = f.unary ? f.unary(x[row & x_keep]) : f.binary(x[row & x_keep], y[row & y_keep]);
		}
	}
}
*/
import "C"

import (
	"unsafe"

	"deephavengo/udf"
)

// interpreterMath finds the C function behind one of the module math, so that compiled code gets the same bits.
func interpreterMath(name string) udf.MathLoop {
	text := append([]byte(name), 0)
	f := C.dh_find_math((*C.char)(unsafe.Pointer(&text[0])))
	if f.unary == nil && f.binary == nil {
		return nil
	}
	return func(dst, x, y []float64, rows []uint64) {
		C.dh_map_math(f, (*C.double)(&dst[0]), (*C.double)(&x[0]), C.long(-min(len(x)-1, 1)),
			(*C.double)(&y[0]), C.long(-min(len(y)-1, 1)), (*C.uint64_t)(&rows[0]), C.long(len(rows)))
	}
}
