package codec

import (
	"encoding/json"
	"slices"

	"github.com/twmb/avro"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
)

// A Confluent-compatible serializer starts each payload with a zero and the schema's number.
const avroHeaderBytes = 5

// recordOf returns a schema's tree, in which only recursive types are left as names.
func recordOf(schema *avro.Schema) (*avro.SchemaNode, error) {
	root := schema.Root().ExpandReferences()
	if root.Type != "record" {
		return nil, fault.Input("the Avro schema must be a record, not %s", root.Type)
	}
	return root, nil
}

// optional sees through a union of one type with null. It gives the index of each branch, or -1 if there is none.
func optional(n *avro.SchemaNode) (inner *avro.SchemaNode, present, absent int) {
	if n.Type != "union" {
		return n, -1, -1
	}
	absent = slices.IndexFunc(n.Branches, func(b avro.SchemaNode) bool { return b.Type == "null" })
	switch {
	case len(n.Branches) == 1 && absent < 0:
		return &n.Branches[0], 0, -1
	case len(n.Branches) == 2 && absent >= 0:
		return &n.Branches[1-absent], 1 - absent, absent
	}
	return n, -1, -1
}

var (
	avroTypes = map[string]*dtype.Type{
		"boolean": dtype.Bool, "int": dtype.Int, "long": dtype.Long, "float": dtype.Float, "double": dtype.Double,
		"string": dtype.String, "enum": dtype.String, "bytes": dtype.VectorOf(dtype.Byte), "fixed": dtype.VectorOf(dtype.Byte),
	}
	nanosPerTick = map[string]int64{"timestamp-millis": 1e6, "timestamp-micros": 1e3, "timestamp-nanos": 1}
)

// typeOf returns nil for what a column holds as JSON text: maps, true unions, recursive types and arrays of those.
func typeOf(n *avro.SchemaNode) *dtype.Type {
	switch {
	case n.Type == "long" && nanosPerTick[n.LogicalType] > 0:
		return dtype.Instant
	case n.LogicalType == "decimal" && n.OkLogicalType():
		return dtype.BigDecimal
	case n.Type == "array":
		if items, _, _ := optional(n.Items); typeOf(items) != nil {
			return dtype.ArrayOf(typeOf(items))
		}
	}
	return avroTypes[n.Type]
}

type object = map[string]any

// AvroSchemaFor writes a record schema with a nullable field for each column. digits has the precision and the scale
// of each BigDecimal column.
func AvroSchemaFor(name, namespace string, fields Columns, digits map[string][2]int) (string, error) {
	list := make([]object, len(fields.Names))
	for i, field := range fields.Names {
		t, err := avroTypeFor(fields.Types[i], digits[field])
		if err != nil {
			return "", fault.Input("field %s: %w", field, err)
		}
		list[i] = object{"name": field, "type": []any{"null", t}, "default": nil}
	}
	record := object{"type": "record", "name": name, "fields": list}
	if namespace != "" {
		record["namespace"] = namespace
	}
	text, err := json.Marshal(record)
	return string(text), err
}

func avroTypeFor(t *dtype.Type, digits [2]int) (any, error) {
	switch t {
	case dtype.Byte, dtype.Short, dtype.Char, dtype.Int:
		return "int", nil
	case dtype.Long, dtype.Float, dtype.Double:
		return t.Name, nil
	case dtype.Bool:
		return "boolean", nil
	case dtype.Instant:
		return object{"type": "long", "logicalType": "timestamp-micros"}, nil
	case dtype.BigDecimal:
		if digits[0] == 0 {
			return nil, fault.Input("a BigDecimal needs COLUMN.precision and COLUMN.scale in column_properties")
		}
		return object{"type": "bytes", "logicalType": "decimal", "precision": digits[0], "scale": digits[1]}, nil
	}
	switch {
	case t.Elem == dtype.Byte:
		return "bytes", nil
	case t.Elem != nil:
		items, err := avroTypeFor(t.Elem, digits)
		return object{"type": "array", "items": []any{"null", items}}, err
	}
	return "string", nil
}
