// Package schema keeps the definitions of stored tables beside the routing configuration. A definition can only gain
// columns, so rows that were stored under an earlier one stay readable.
package schema

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/table"
	"deephavengo/routing/block"
	"deephavengo/routing/config"
	"deephavengo/routing/store"
)

const (
	version = 1
	prefix  = "schemas/"
	// mostPartitionColumnBytes fit in a folder's name with "=" and an escaped value.
	mostPartitionColumnBytes = 255 - 1 - 3*store.MostNameBytes
)

// The kinds of table.
const (
	Partitioned   = "partitioned"
	Unpartitioned = "unpartitioned"
	Input         = "input"
)

// ErrUnknown says that a table has no schema.
var ErrUnknown = fault.Input("there is no table")

// Schema defines a table.
type Schema struct {
	Kind string `json:"kind"`
	// PartitionColumn is a String column of a partitioned table. It comes first, and is not among Columns.
	PartitionColumn string         `json:"partition_column,omitempty"`
	Columns         []block.Column `json:"-"`
	// Keys are an input table's.
	Keys []string `json:"keys,omitempty"`
}

// stored is a schema as JSON.
type stored struct {
	Version int `json:"version"`
	*Schema
	Columns []storedColumn `json:"columns"`
}

type storedColumn struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

func (s *Schema) encode() ([]byte, error) {
	form := stored{Version: version, Schema: s}
	for _, c := range s.Columns {
		form.Columns = append(form.Columns, storedColumn{c.Name, c.Type.Name})
	}
	return json.MarshalIndent(form, "", "  ")
}

func decode(data []byte, namespace, name string) (*Schema, error) {
	if data == nil {
		return nil, fmt.Errorf("%w %s.%s", ErrUnknown, namespace, name)
	}
	form := stored{Schema: new(Schema)}
	err := json.Unmarshal(data, &form)
	if form.Version != version && (err == nil || form.Version > 0) {
		err = fmt.Errorf("it has the format version %d, and this release reads only %d", form.Version, version)
	}
	for _, c := range form.Columns {
		t, known := dtype.Named(c.Type)
		if form.Schema.Columns = append(form.Schema.Columns, block.Column{Name: c.Name, Type: t}); !known {
			err = cmp.Or(err, fmt.Errorf("there is no type %q", c.Type))
		}
	}
	if err == nil {
		err = form.check()
	}
	if err != nil {
		return nil, fault.Input("cannot read the schema of %s.%s: %w", namespace, name, err)
	}
	return form.Schema, nil
}

// All returns the columns that a query sees.
func (s *Schema) All() []block.Column {
	if s.PartitionColumn == "" {
		return s.Columns
	}
	return append([]block.Column{{Name: s.PartitionColumn, Type: dtype.String}}, s.Columns...)
}

func (s *Schema) check() error {
	if len(s.Columns) == 0 || (s.Kind == Partitioned) != (s.PartitionColumn != "") {
		return fault.Input("a stored table needs a column, and a partitioned one also a name for its partition column")
	}
	for _, c := range s.Columns {
		if !block.Storable(c.Type) {
			return fault.Input("column %s cannot be stored: it has the type %v", c.Name, c.Type)
		}
	}
	for _, key := range s.Keys {
		if names := block.Names(s.Columns); !slices.Contains(names, key) {
			return fault.Input("there is no key column %q.%s", key, fault.DidYouMean(key, names))
		}
	}
	return cmp.Or(table.CheckNames(block.Names(s.All())...), table.CheckNames(s.Keys...))
}

// Admit refuses columns that the schema lacks, or has with another type. Those that it has besides are null.
func (s *Schema) Admit(columns []block.Column) error {
	for _, c := range columns {
		switch at := slices.IndexFunc(s.Columns, func(own block.Column) bool { return own.Name == c.Name }); {
		case c.Name == s.PartitionColumn:
			return fault.Input("the rows must not have the partition column %s; drop it", c.Name)
		case at < 0:
			return fault.Input("the schema has no column %s.%s", c.Name, fault.DidYouMean(c.Name, block.Names(s.Columns)))
		case s.Columns[at].Type != c.Type:
			return fault.Input("column %s has the type %v, but the schema has %v", c.Name, c.Type, s.Columns[at].Type)
		}
	}
	return nil
}

// CheckNames refuses what cannot name a table.
func CheckNames(namespace, name string) error {
	return cmp.Or(config.CheckName("namespace", namespace), config.CheckName("table", name))
}

func keyOf(namespace, name string) (string, error) {
	return prefix + namespace + "/" + name, CheckNames(namespace, name)
}

// Get returns a table's schema, or ErrUnknown.
func Get(ctx context.Context, source config.Source, namespace, name string) (*Schema, error) {
	key, err := keyOf(namespace, name)
	if err != nil {
		return nil, err
	}
	data, err := source.Get(ctx, key)
	if err != nil {
		return nil, err
	}
	return decode(data, namespace, name)
}

// Add defines a table. It does nothing if the table has that schema, and fails if it has another.
func Add(ctx context.Context, source config.Source, namespace, name string, s *Schema) error {
	_, err := Define(ctx, source, namespace, name, s, false)
	return err
}

// Define is Add that reports whether it changed anything. With grow the table must exist, and may gain columns.
func Define(ctx context.Context, source config.Source, namespace, name string, s *Schema, grow bool) (changed bool, err error) {
	key, err := keyOf(namespace, name)
	if err = cmp.Or(err, s.check()); err != nil {
		return false, err
	}
	if len(s.PartitionColumn) > mostPartitionColumnBytes {
		return false, fault.Input("the name of a partition column has at most %d bytes", mostPartitionColumnBytes)
	}
	err = source.Update(ctx, key, func(data []byte) ([]byte, error) {
		old, err := decode(data, namespace, name)
		if changed = true; errors.Is(err, ErrUnknown) && !grow {
			return s.encode()
		} else if err != nil {
			return nil, err
		}
		if err := old.mayBecome(s, grow); err != nil {
			return nil, fault.Input("%s.%s has another schema: %w", namespace, name, err)
		}
		if changed = len(s.Columns) > len(old.Columns); !changed {
			return data, nil
		}
		return s.encode()
	})
	return changed && err == nil, err
}

func (s *Schema) mayBecome(next *Schema, grow bool) error {
	switch {
	case s.Kind != next.Kind:
		return fmt.Errorf("it is a table of the kind %s", s.Kind)
	case s.PartitionColumn != next.PartitionColumn:
		return fmt.Errorf("its partition column is %s", s.PartitionColumn)
	case !slices.Equal(s.Keys, next.Keys):
		return fmt.Errorf("its keys are %v", s.Keys)
	}
	for _, c := range s.Columns {
		if !slices.Contains(next.Columns, c) {
			return fmt.Errorf("it has the column %s of the type %v, which cannot be dropped or changed", c.Name, c.Type)
		}
	}
	if err := s.Admit(next.Columns); err != nil && !grow {
		return fmt.Errorf("to add columns, use update_partitioned_table_schema; %w", err)
	}
	return nil
}

// Delete forgets a table's schema.
func Delete(ctx context.Context, source config.Source, namespace, name string) error {
	key, err := keyOf(namespace, name)
	if err != nil {
		return err
	}
	return source.Update(ctx, key, func([]byte) ([]byte, error) { return nil, nil })
}

// Names returns the namespace and name of each table, in order.
func Names(ctx context.Context, source config.Source) (names [][2]string, err error) {
	keys, err := source.Keys(ctx, prefix)
	for _, key := range keys {
		namespace, name, _ := strings.Cut(strings.TrimPrefix(key, prefix), "/")
		names = append(names, [2]string{namespace, name})
	}
	slices.SortFunc(names, func(a, b [2]string) int { return slices.Compare(a[:], b[:]) })
	return names, err
}
