package aggregate_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	et "deephavengo/engine/enginetest"
	"deephavengo/engine/ops/aggregate"
)

// split returns the rows of each key, in order of first appearance.
func split(f et.Frame, by []string) (groups [][]et.Row) {
	slots := map[string]int{}
	for _, row := range f.Rows {
		key := ""
		for _, name := range by {
			key += fmt.Sprintf("%#v|", unsigned(row[f.Index(name)]))
		}
		if _, seen := slots[key]; !seen {
			slots[key], groups = len(groups), append(groups, nil)
		}
		groups[slots[key]] = append(groups[slots[key]], row)
	}
	return groups
}

// unsigned turns -0 into 0.
func unsigned(value any) any {
	if value != nil && reflect.ValueOf(value).CanFloat() && reflect.ValueOf(value).Float() == 0 {
		return reflect.Zero(reflect.TypeOf(value)).Interface()
	}
	return value
}

func valuesIn(f et.Frame, rows []et.Row, name string) et.Row {
	values := et.Row{}
	for _, row := range rows {
		values = append(values, row[f.Index(name)])
	}
	return values
}

func model(spec aggregate.By) func(...et.Frame) et.Frame {
	return func(inputs ...et.Frame) et.Frame {
		f, result := inputs[0], et.Frame{Names: slices.Clone(spec.By)}
		for _, a := range spec.Aggregations {
			result.Names = append(result.Names, strings.Split(a.Columns[0], "=")[0])
		}
		for _, rows := range split(f, spec.By) {
			var out et.Row
			for _, name := range spec.By {
				out = append(out, rows[0][f.Index(name)])
			}
			for _, a := range spec.Aggregations {
				out = append(out, reduce(a, f, rows))
			}
			result.Rows = append(result.Rows, out)
		}
		return result
	}
}

func number(value any) float64 {
	return reflect.ValueOf(value).Convert(reflect.TypeFor[float64]()).Float()
}

func isFloat(value any) bool { return reflect.ValueOf(value).CanFloat() }

func isNaN(value any) bool { return value != nil && isFloat(value) && math.IsNaN(number(value)) }

func isNull(value any) bool { return value == nil }

func reduce(a aggregate.Aggregation, f et.Frame, rows []et.Row) any {
	_, name, _ := strings.Cut(a.Columns[0], "=")
	switch a.Kind {
	case "count":
		return int64(len(rows))
	case "count_where": // of X > 0
		return int64(len(slices.DeleteFunc(valuesIn(f, rows, "X"), func(x any) bool { return number(x) <= 0 })))
	case "sorted_first", "sorted_last":
		rows = slices.SortedStableFunc(slices.Values(rows), func(x, y et.Row) int { return et.Compare(x[f.Index(a.Other)], y[f.Index(a.Other)]) })
	case "weighted_sum", "weighted_avg":
		return weighted(a.Kind, valuesIn(f, rows, name), valuesIn(f, rows, a.Other))
	}
	values := valuesIn(f, rows, name)
	switch a.Kind {
	case "first", "sorted_first":
		return values[0]
	case "last", "sorted_last":
		return values[len(values)-1]
	case "group":
		return values
	case "count_distinct", "distinct", "unique":
		return distinct(a, values)
	}
	if values = slices.DeleteFunc(values, isNull); len(values) == 0 {
		return nil
	}
	if a.Kind == "min" || a.Kind == "max" || a.Kind == "pct" {
		return ranked(a, values)
	}
	return summed(a.Kind, values)
}

func summed(kind string, values et.Row) any {
	var sum, squares float64
	for _, value := range values {
		if kind == "abs_sum" {
			sum += math.Abs(number(value))
		} else {
			sum += number(value)
		}
	}
	n := float64(len(values))
	for _, value := range values {
		squares += (number(value) - sum/n) * (number(value) - sum/n)
	}
	switch {
	case kind == "avg":
		return sum / n
	case kind == "var":
		return squares / (n - 1)
	case kind == "std":
		return math.Sqrt(squares / (n - 1))
	case isFloat(values[0]):
		return reflect.ValueOf(sum).Convert(reflect.TypeOf(values[0])).Interface()
	default:
		return int64(sum)
	}
}

func weighted(kind string, values, weights et.Row) (result any) {
	var products, total float64
	for i, value := range values {
		if value == nil || weights[i] == nil {
			continue
		}
		products, total = products+number(value)*number(weights[i]), total+number(weights[i])
		switch {
		case kind == "weighted_avg":
			result = products / total
		case isFloat(value) || isFloat(weights[i]):
			result = products
		default:
			result = int64(products)
		}
	}
	return result
}

func ranked(a aggregate.Aggregation, values et.Row) any {
	slices.SortFunc(values, et.Compare)
	last := len(values) - 1
	switch {
	case a.Kind == "max" || isNaN(values[last]):
		return values[last]
	case a.Kind == "min":
		return values[0]
	}
	resultType := reflect.TypeFor[float64]()
	switch values[0].(type) {
	case float32:
		resultType = reflect.TypeFor[float32]()
	case int32, int64, float64:
	default:
		a.Average = false
	}
	if !a.Average {
		return values[int(float64(last)*a.Percentile+0.5)]
	}
	rank := int(float64(last) * a.Percentile)
	mean := number(values[rank])
	if rank+1 == last-rank {
		mean = (mean + number(values[rank+1])) / 2
	}
	return reflect.ValueOf(mean).Convert(resultType).Interface()
}

func distinct(a aggregate.Aggregation, values et.Row) any {
	values = slices.DeleteFunc(values, func(value any) bool { return !a.Nulls && (value == nil || isNaN(value)) })
	slices.SortFunc(values, et.Compare)
	values = slices.CompactFunc(values, func(x, y any) bool { return et.Compare(x, y) == 0 })
	switch {
	case len(values) == 0 || a.Kind == "unique" && len(values) > 1:
		return nil
	case a.Kind == "unique":
		return values[0]
	case a.Kind == "distinct":
		return values
	default:
		return int64(len(values))
	}
}
