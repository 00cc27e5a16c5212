// Package records turns columns into Arrow's IPC messages, in the types that Deephaven's clients expect, and back.
package records

import (
	"fmt"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"deephavengo/engine/arrowio"
	"deephavengo/engine/dtype"
	"deephavengo/engine/table"
)

const (
	typeKey       = "deephaven:type"
	componentKey  = "deephaven:componentType"
	attributeKey  = "deephaven:attribute."
	attributeType = "deephaven:attribute_type."
	// prefixBytes is the continuation marker and length before a message in an IPC stream.
	prefixBytes = 8
)

var bytesType = dtype.ArrayOf(dtype.Byte)

var arrowTypes = map[*dtype.Type]arrow.DataType{
	dtype.Bool: arrow.FixedWidthTypes.Boolean, dtype.Byte: arrow.PrimitiveTypes.Int8, dtype.Char: arrow.PrimitiveTypes.Uint16,
	dtype.Short: arrow.PrimitiveTypes.Int16, dtype.Int: arrow.PrimitiveTypes.Int32, dtype.Long: arrow.PrimitiveTypes.Int64,
	dtype.Float: arrow.PrimitiveTypes.Float32, dtype.Double: arrow.PrimitiveTypes.Float64, dtype.String: arrow.BinaryTypes.String,
	dtype.Instant: arrow.FixedWidthTypes.Timestamp_ns, dtype.Duration: arrow.FixedWidthTypes.Duration_ns,
	dtype.LocalDate: arrow.FixedWidthTypes.Date64, dtype.LocalTime: arrow.FixedWidthTypes.Time64ns,
	dtype.ZonedDateTime: arrow.FixedWidthTypes.Timestamp_ns, dtype.Period: arrow.FixedWidthTypes.MonthDayNanoInterval,
	dtype.BigInteger: arrow.BinaryTypes.Binary, dtype.BigDecimal: arrow.BinaryTypes.Binary, bytesType: arrow.BinaryTypes.Binary,
}

// arrowType returns nil for a type whose values travel as text.
func arrowType(t *dtype.Type) arrow.DataType {
	if known, ok := arrowTypes[t]; ok || t.Elem == nil {
		return known
	}
	if elem := arrowType(t.Elem); elem != nil {
		return arrow.ListOf(elem)
	}
	return nil
}

func fieldOf(name string, t *dtype.Type, more map[string]string) arrow.Field {
	if arrowType(t) == nil {
		t = dtype.String
	}
	more[typeKey] = t.Name
	if t.Elem != nil {
		more[componentKey] = t.Elem.Name
	}
	return arrow.Field{Name: name, Type: arrowType(t), Nullable: true, Metadata: arrow.MetadataFrom(more)}
}

// Layout is the choices in a schema that do not follow from the table.
type Layout struct {
	// AsLists makes each column a list of its values, so that the columns of a batch may differ in length.
	AsLists bool
	// Writable marks an input table, which has Keys.
	Writable bool
	Keys     []string
}

// Schema returns the schema as a message of an IPC stream. A frame's header is Unprefixed of it.
func Schema(t *table.Table, layout Layout) []byte {
	fields := make([]arrow.Field, len(t.Names))
	for c, kind := range t.Types() {
		more := map[string]string{}
		if isKey := slices.Contains(layout.Keys, t.Names[c]); layout.Writable {
			more["deephaven:inputtable.isKey"], more["deephaven:inputtable.isValue"] = fmt.Sprint(isKey), fmt.Sprint(!isKey)
		}
		if fields[c] = fieldOf(t.Names[c], kind, more); layout.AsLists {
			fields[c].Type, fields[c].Nullable = arrow.ListOfField(fields[c]), false
		}
	}
	metadata := arrow.MetadataFrom(attributesOf(t))
	stream := flight.SerializeSchema(arrow.NewSchema(fields, &metadata), memory.DefaultAllocator)
	return stream[:len(stream)-prefixBytes] // without the end-of-stream marker
}

// Unprefixed returns a message of an IPC stream without its marker and length.
func Unprefixed(message []byte) []byte { return message[min(prefixBytes, len(message)):] }

func attributesOf(t *table.Table) map[string]string {
	pairs := map[string]string{}
	promises := map[string]bool{"BlinkTable": t.Blink, "AppendOnly": t.Live() && t.AppendOnly}
	for name, promised := range promises {
		if promised {
			maps.Copy(pairs, map[string]string{attributeKey + name: "true", attributeType + name: dtype.Bool.Name})
		}
	}
	for name, value := range t.Attributes {
		if text, ok := value.(string); ok {
			maps.Copy(pairs, map[string]string{attributeKey + name: text, attributeType + name: dtype.String.Name})
		}
	}
	return pairs
}

// TraitsOf returns what a schema promises about its table's changes.
func TraitsOf(schema *arrow.Schema) table.Traits {
	promised := func(name string) bool {
		value, _ := schema.Metadata().GetValue(attributeKey + name)
		return value == "true"
	}
	if promised("AppendOnly") {
		return table.Appending
	}
	return table.Traits{Blink: promised("BlinkTable")}
}

// TypeOf returns the column type of a field. Where Deephaven's name for it says more than Arrow's type, that counts.
func TypeOf(field arrow.Field) *dtype.Type {
	name, _ := field.Metadata.GetValue(typeKey)
	component, _ := field.Metadata.GetValue(componentKey)
	named, known := dtype.Named(name)
	if elem, ok := dtype.Named(component); ok && name == dtype.VectorOf(elem).Name {
		named, known = dtype.VectorOf(elem), true
	}
	if known && travelsAs(named, field.Type) {
		return named
	}
	return arrowio.TypeOf(field.Type)
}

func travelsAs(t *dtype.Type, as arrow.DataType) bool {
	if list, ok := as.(*arrow.ListType); ok {
		return t.Elem != nil && (travelsAs(t.Elem, list.Elem()) || t.Elem == arrowio.TypeOf(list.Elem()))
	}
	return t.IsBig() && as.ID() == arrow.BINARY
}
