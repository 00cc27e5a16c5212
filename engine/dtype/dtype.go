// Package dtype names the types that a column can have. Each type exists once, so types compare with ==.
package dtype

import "sync"

// Kind is the Go type that holds a type's values.
type Kind uint8

// The kinds. Text is held as string or as dictionary codes, and Any as immutable values on Go's heap.
const (
	Int8 Kind = iota
	Uint16
	Int16
	Int32
	Int64
	Float32
	Float64
	Text
	Any
)

var widths = [...]int{Int8: 1, Uint16: 2, Int16: 2, Int32: 4, Int64: 8, Float32: 4, Float64: 8, Text: 16, Any: 16}

// Width is the size of one value in bytes.
func (k Kind) Width() int { return widths[k] }

// Fixed reports whether the values are plain numbers, without pointers.
func (k Kind) Fixed() bool { return k < Text }

// Type is a column type.
type Type struct {
	// Name is the name that Deephaven gives the type, as in a meta table.
	Name string
	Kind Kind
	// Elem is the element type of an array or a vector. Their values are vec.Vector.
	Elem *Type
}

func (t *Type) String() string { return t.Name }

// The scalar types.
var (
	Bool   = define("java.lang.Boolean", Int8, nil) // 0, 1 or null
	Byte   = define("byte", Int8, nil)
	Char   = define("char", Uint16, nil)
	Short  = define("short", Int16, nil)
	Int    = define("int", Int32, nil)
	Long   = define("long", Int64, nil)
	Float  = define("float", Float32, nil)
	Double = define("double", Float64, nil)
	String = define("java.lang.String", Text, nil)

	Instant   = define("java.time.Instant", Int64, nil)   // nanoseconds since the epoch
	Duration  = define("java.time.Duration", Int64, nil)  // nanoseconds
	LocalTime = define("java.time.LocalTime", Int64, nil) // nanoseconds since midnight
	LocalDate = define("java.time.LocalDate", Int32, nil) // days since the epoch

	Period        = define("java.time.Period", Any, nil)        // PeriodValue
	ZonedDateTime = define("java.time.ZonedDateTime", Any, nil) // time.Time
	ZoneID        = define("java.time.ZoneId", Any, nil)        // *time.Location
	BigDecimal    = define("java.math.BigDecimal", Any, nil)    // Decimal
	BigInteger    = define("java.math.BigInteger", Any, nil)    // *big.Int
	Table         = define("io.deephaven.engine.table.Table", Any, nil)
	PyObject      = define("org.jpy.PyObject", Any, nil)
	Object        = define("java.lang.Object", Any, nil)
)

var byName sync.Map

func define(name string, kind Kind, elem *Type) *Type {
	t, _ := byName.LoadOrStore(name, &Type{Name: name, Kind: kind, Elem: elem})
	return t.(*Type)
}

// Opaque returns the type of that name, whose values the engine carries without looking inside.
func Opaque(name string) *Type { return define(name, Any, nil) }

// Named finds a type by its name.
func Named(name string) (*Type, bool) {
	if n := len(name) - len("[]"); n > 0 && name[n:] == "[]" {
		if elem, ok := Named(name[:n]); ok {
			return ArrayOf(elem), true
		}
	}
	t, ok := byName.Load(name)
	if !ok {
		return nil, false
	}
	return t.(*Type), true
}

// ArrayOf returns the type of arrays of elem.
func ArrayOf(elem *Type) *Type { return define(elem.Name+"[]", Any, elem) }

var vectorNames = map[*Type]string{
	Byte: "Byte", Char: "Char", Short: "Short", Int: "Int", Long: "Long", Float: "Float", Double: "Double",
}

var vectorsByElem sync.Map

// VectorOf returns the type of a grouped column of elem. Vectors of objects share one name.
func VectorOf(elem *Type) *Type {
	name, primitive := vectorNames[elem]
	if !primitive {
		name = "Object"
	}
	t, _ := vectorsByElem.LoadOrStore(elem, &Type{Name: "io.deephaven.vector." + name + "Vector", Kind: Any, Elem: elem})
	return t.(*Type)
}

// IsArray reports whether t is an array type.
func (t *Type) IsArray() bool { return t.Elem != nil && t.Name[len(t.Name)-1] == ']' }

// IsVector reports whether t is the type of a grouped column.
func (t *Type) IsVector() bool { return t.Elem != nil && !t.IsArray() }

// IsIntegral reports whether t is byte, short, int or long.
func (t *Type) IsIntegral() bool { return t == Byte || t == Short || t == Int || t == Long }

// IsFloating reports whether t is float or double.
func (t *Type) IsFloating() bool { return t == Float || t == Double }

// IsNumeric reports whether t is integral or floating.
func (t *Type) IsNumeric() bool { return t.IsIntegral() || t.IsFloating() }

// IsBig reports whether t is BigInteger or BigDecimal.
func (t *Type) IsBig() bool { return t == BigInteger || t == BigDecimal }
