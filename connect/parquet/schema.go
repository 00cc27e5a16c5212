package parquet

import (
	"cmp"
	"errors"
	"slices"

	"deephavengo/engine/arrowio"
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// Column asks for a column, or changes one. A nil Type is found from the files.
type Column struct {
	Name string
	// Stored is the name in the files, if that differs.
	Stored string
	Type   *dtype.Type
}

// chooseColumns settles d.targets, whose names are those in the files, and returns the table's names.
func (d *dataset) chooseColumns(ctx *exec.Context, options ReadOptions) (names []string, err error) {
	stored := d.storedNames()
	for _, name := range stored {
		names = append(names, cmp.Or(find(options.Changes, func(c Column) bool { return cmp.Or(c.Stored, c.Name) == name }).Name, name))
	}
	names = table.Legalize(names)
	wanted := slices.Clone(options.Columns)
	for i := 0; i < len(names) && options.Columns == nil; i++ {
		wanted = append(wanted, Column{Name: names[i]})
	}
	chosen, positions := make([]string, len(wanted)), make(map[string]int, len(names))
	for i, name := range names {
		positions[name] = i
	}
	for c, w := range wanted {
		target := arrowio.Target{Name: w.Name, Type: cmp.Or(w.Type, find(options.Changes, func(c Column) bool { return c.Name == w.Name }).Type)}
		if at, found := positions[w.Name]; found {
			target.Name = stored[at]
		} else if target.Type == nil {
			return nil, fault.Input("there is no column %q.%s", w.Name, fault.DidYouMean(w.Name, names))
		} else if renamed := find(options.Changes, func(c Column) bool { return c.Name == w.Name }).Stored; renamed != "" {
			target.Name = renamed
		}
		if target.Fixed = target.Type != nil; !target.Fixed {
			if target.Type, err = d.commonType(ctx, target.Name); err != nil {
				return nil, err
			}
		}
		d.targets, chosen[c] = append(d.targets, target), w.Name
	}
	return chosen, table.CheckNames(chosen...)
}

func find(columns []Column, matches func(Column) bool) Column {
	if at := slices.IndexFunc(columns, matches); at >= 0 {
		return columns[at]
	}
	return Column{}
}

// storedNames lists the keys of folders, and then the fields of all files.
func (d *dataset) storedNames() (names []string) {
	seen := map[string]bool{}
	add := func(name string) {
		if !seen[name] {
			names, seen[name] = append(names, name), true
		}
	}
	for _, src := range d.sources {
		for _, f := range src.folders {
			add(f.key)
		}
	}
	for _, src := range d.sources {
		for _, field := range src.fields {
			add(field.Name)
		}
	}
	return names
}

func (d *dataset) commonType(ctx *exec.Context, name string) (common *dtype.Type, err error) {
	for _, src := range d.sources {
		if !src.has(name) {
			continue
		}
		if err := src.checkCodec(name); err != nil {
			return nil, err
		}
		own := arrowio.TypeOf(src.fields[src.byName[name]].Type)
		widened := arrowio.Common(cmp.Or(common, own), own)
		if widened == nil {
			return nil, src.blame(fault.Input("column %q is %s here, and %s in earlier files", name, own, common))
		}
		common = widened
	}
	if common != nil {
		return common, nil
	}
	values, err := folderValues(ctx, d.sources, name, d.summarized[name])
	return values.Type, err
}

// zonesOf describes a column in each row group of the files. Bounds are left out unless they are wanted.
func zonesOf(ctx *exec.Context, sources []*source, target arrowio.Target, withBounds bool) (zones []column.Zone, err error) {
	count := 0
	for _, src := range sources {
		count += len(src.reader.MetaData().RowGroups)
	}
	for _, src := range sources {
		groups, err := src.groups()
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		field, isStored := src.byName[target.Name]
		var constant vec.Vector
		if isStored {
			if own := arrowio.TypeOf(src.fields[field].Type); !arrowio.Holds(target.Type, src.fields[field].Type) {
				return nil, src.blame(fault.Input("column %q is %s, which cannot be read as %s; cast it in a formula", target.Name, own, target.Type))
			}
		} else if constant = vec.Make(target.Type, 1); !dtype.IsNullString(src.folderValue(target.Name)) {
			if constant, err = folderValues(ctx, []*source{src}, target.Name, target.Type); err != nil {
				return nil, src.blame(err)
			}
		}
		for _, g := range groups {
			var zone column.Zone
			if !isStored {
				zone = column.Zone{Constant: true, Bounds: vec.Make(target.Type, 2), NoNulls: constant.Get(0) != nil}
				zone.Bounds.Set(0, constant.Get(0))
				zone.Bounds.Set(1, constant.Get(0))
			} else if withBounds {
				// Any other fault is for the day when the column is used.
				if zone, err = (chunk{group: g, field: field}).describe(ctx, target.Type); errors.Is(err, arrowio.ErrSentinel) && !target.Fixed && arrowio.Wider(target.Type) != nil {
					return nil, err
				}
			}
			zone.Rows, zone.Source, zone.Partition = g.rows, chunk{g, field, float64(len(zones)+1) / float64(count)}, src.partition
			zones = append(zones, zone)
		}
	}
	return zones, nil
}

// sortSources orders the files by their folders' values, so that 9 comes before 10, and then by path.
func (d *dataset) sortSources(ctx *exec.Context) error {
	var keys []vec.Vector
	for _, f := range d.sources[0].folders {
		values, err := folderValues(ctx, d.sources, f.key, d.summarized[f.key])
		if err != nil {
			return err
		}
		keys = append(keys, values)
	}
	positions := make(map[*source]int, len(d.sources))
	for i, src := range d.sources {
		positions[src] = i
	}
	slices.SortStableFunc(d.sources, func(a, b *source) (order int) {
		for i := 0; i < len(keys) && order == 0; i++ {
			order, _ = vec.CompareObjects(keys[i].Get(positions[a]), keys[i].Get(positions[b]))
		}
		return order
	})
	return nil
}
