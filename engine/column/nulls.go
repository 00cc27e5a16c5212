package column

import (
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// HasNulls looks at the values unless the vector promises that it has none.
func HasNulls(v vec.Vector) bool {
	if v.NoNulls {
		return false
	}
	switch v.Kind() {
	case dtype.Int8:
		return kernel.AnyNull(vec.Values[int8](v))
	case dtype.Uint16:
		return kernel.AnyNull(vec.Values[uint16](v))
	case dtype.Int16:
		return kernel.AnyNull(vec.Values[int16](v))
	case dtype.Int32:
		return kernel.AnyNull(vec.Values[int32](v))
	case dtype.Int64:
		return kernel.AnyNull(vec.Values[int64](v))
	case dtype.Float32:
		return kernel.AnyNull(vec.Values[float32](v))
	case dtype.Float64:
		return kernel.AnyNull(vec.Values[float64](v))
	case dtype.Text:
		return slices.ContainsFunc(vec.Values[string](v), dtype.IsNullString)
	default:
		return slices.Contains(vec.Values[any](v), nil)
	}
}
