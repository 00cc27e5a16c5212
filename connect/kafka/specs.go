package kafka

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/avro"

	"deephavengo/connect/kafka/codec"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/table"
)

// Spec says how the keys or the values of records relate to columns.
type Spec struct {
	// Kind is ignore, simple, json or avro.
	Kind string `json:"kind"`
	// Columns are those that a simple or JSON spec makes, or that any spec may send.
	Columns []string `json:"columns"`
	// Types has the names of the types of the columns that a spec makes. A simple spec may leave it to the properties.
	Types []string `json:"types"`
	// Fields has each column's place in JSON, or its field in an Avro schema that is published.
	Fields []string `json:"fields"`
	// Mapping has columns by Avro field.
	Mapping    map[string]string `json:"mapping"`
	MappedOnly bool              `json:"mapped_only"`
	// Schema is an Avro schema as JSON, or a subject of the registry.
	Schema           string            `json:"schema"`
	SchemaVersion    string            `json:"schema_version"`
	PublishSchema    bool              `json:"publish_schema"`
	SchemaNamespace  string            `json:"schema_namespace"`
	ColumnProperties map[string]string `json:"column_properties"`
	NestedDelimiter  string            `json:"nested_delim"`
	OutputNulls      bool              `json:"output_nulls"`
	TimestampField   string            `json:"timestamp_field"`
}

// decoder returns nil for an ignored part, which is "key" or "value".
func (spec Spec) decoder(ctx *exec.Context, p *properties, schemas *registry, part string) (*codec.Decoder, error) {
	columns := codec.Columns{Names: spec.Columns}
	for i, name := range spec.Types {
		t, known := dtype.Named(name)
		if columns.Types = append(columns.Types, t); !known {
			return nil, fault.Input("column %s: Kafka records cannot be read as %s", spec.Columns[i], name)
		}
	}
	switch spec.Kind {
	case "simple":
		name := p.text("deephaven."+part+".column.name", "Kafka"+strings.ToUpper(part[:1])+part[1:])
		if len(spec.Columns) > 0 {
			name = spec.Columns[0]
		}
		if columns.Types = append(columns.Types, simpleType(p, part)); columns.Types[0] == nil {
			return nil, fault.Input("the type of column %s is unknown: give %s_spec a type, or KeyValueSpec.IGNORE, or set deephaven.%[2]s.column.type", name, part)
		}
		return codec.SimpleDecoder(name, columns.Types[0])
	case "json":
		return codec.JSONDecoder(columns, spec.Fields)
	case "avro":
		found, err := spec.schema(ctx, schemas)
		if err != nil {
			return nil, err
		}
		if schemas == nil {
			return codec.AvroDecoder(found.schema, spec.Mapping, spec.MappedOnly, nil)
		}
		return codec.AvroDecoder(found.schema, spec.Mapping, spec.MappedOnly, schemas.byID)
	}
	return nil, nil
}

// simpleType reads a type's name, or the name of one of Kafka's deserializers.
func simpleType(p *properties, part string) *dtype.Type {
	class := p.text(part+".deserializer", "")
	name := p.text("deephaven."+part+".column.type", strings.TrimSuffix(class[strings.LastIndexByte(class, '.')+1:], "Deserializer"))
	bytes := dtype.ArrayOf(dtype.Byte)
	return map[string]*dtype.Type{
		"short": dtype.Short, "int": dtype.Int, "integer": dtype.Int, "long": dtype.Long, "float": dtype.Float,
		"double": dtype.Double, "string": dtype.String, "boolean": dtype.Bool, "byte[]": bytes, "bytearray": bytes, "bytes": bytes,
	}[strings.ToLower(name)]
}

func (spec Spec) isInline() bool { return strings.HasPrefix(strings.TrimSpace(spec.Schema), "{") }

func (spec Spec) schema(ctx *exec.Context, schemas *registry) (registered, error) {
	if !spec.isInline() {
		return schemas.find(ctx, spec.Schema, spec.SchemaVersion, "")
	}
	if len(spec.Schema) > mostSchemaBytes {
		return registered{}, fault.Input("the Avro schema has more than %d bytes", mostSchemaBytes)
	}
	schema, err := avro.Parse(spec.Schema)
	if err != nil {
		return registered{}, fault.Input("%w: %w", errBadSchema, err)
	}
	return registered{schema: schema, id: -1}, nil
}

// encoder returns nil for an ignored part.
func (spec Spec) encoder(ctx *exec.Context, t *table.Table, schemas *registry) (*codec.Encoder, error) {
	positions, err := t.Find(spec.Columns...)
	if err != nil {
		return nil, err
	}
	columns := codec.Columns{Names: spec.Columns}
	for _, c := range t.At(positions) {
		columns.Types = append(columns.Types, c.Type())
	}
	fields := slices.Clone(spec.Fields)
	if spec.TimestampField != "" {
		fields = append(fields, spec.TimestampField)
	}
	switch spec.Kind {
	case "simple":
		return codec.SimpleEncoder(columns.Names[0], columns.Types[0])
	case "json":
		paths := make([][]string, len(fields))
		for i, field := range fields {
			if paths[i] = []string{field}; spec.NestedDelimiter != "" {
				paths[i] = strings.Split(field, spec.NestedDelimiter)
			}
		}
		return codec.JSONEncoder(columns.Names, paths, spec.OutputNulls)
	case "avro":
		var found registered
		switch {
		case spec.isInline() && (schemas != nil || spec.PublishSchema):
			err = fault.Input("with a schema registry, the schema must be the name of a subject")
		case spec.PublishSchema:
			found, err = spec.publish(ctx, schemas, codec.Columns{Names: fields, Types: append(slices.Clone(columns.Types), dtype.Instant)})
		default:
			found, err = spec.schema(ctx, schemas)
		}
		if err != nil {
			return nil, err
		}
		return codec.AvroEncoder(found.schema, found.id, codec.AvroFields{Available: columns, Mapping: spec.Mapping, Timestamp: spec.TimestampField})
	}
	return nil, nil
}

func (spec Spec) publish(ctx *exec.Context, schemas *registry, fields codec.Columns) (registered, error) {
	digits := map[string][2]int{}
	for i, name := range spec.Columns {
		precision, err1 := strconv.Atoi(spec.ColumnProperties[name+".precision"])
		if scale, err2 := strconv.Atoi(spec.ColumnProperties[name+".scale"]); cmp.Or(err1, err2) == nil {
			digits[fields.Names[i]] = [2]int{precision, scale}
		}
	}
	text, err := codec.AvroSchemaFor(table.Legalize([]string{spec.Schema})[0], spec.SchemaNamespace, fields, digits)
	if err != nil {
		return registered{}, err
	}
	if _, err := avro.Parse(text); err != nil {
		return registered{}, fault.Input("%w: %w", errBadSchema, err)
	}
	return schemas.find(ctx, spec.Schema, spec.SchemaVersion, text)
}
