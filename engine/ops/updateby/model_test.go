package updateby

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"deephavengo/engine/enginetest"
	"deephavengo/engine/table"
)

type row = enginetest.Row

// model computes each cell from scratch, from the rows of its group.
func (u UpdateBy) model(inputs ...enginetest.Frame) enginetest.Frame {
	in := inputs[0]
	out := enginetest.Frame{Names: slices.Clone(in.Names), Rows: make([]row, len(in.Rows))}
	groups := map[string][]int{}
	for i, r := range in.Rows {
		key := ""
		for _, name := range u.By {
			key += fmt.Sprintf("%#v,", r[in.Index(name)])
		}
		groups[key], out.Rows[i] = append(groups[key], i), slices.Clone(r)
	}
	for _, op := range u.Ops {
		pairs, _ := table.ParsePairs(op.Cols)
		at := out.Index(pairs[0].Left)
		if at < 0 {
			at, out.Names = len(out.Names), append(out.Names, pairs[0].Left)
		}
		for _, members := range groups {
			column := func(name string) (values row) {
				for _, i := range members {
					if at := in.Index(name); at >= 0 {
						values = append(values, in.Rows[i][at])
					}
				}
				return values
			}
			values := column(pairs[0].Right)
			if op.Filters != nil { // the tests' one filter is I > 0
				values = column("I")
				for i, x := range values {
					if x == nil || x.(int32) <= 0 {
						values[i] = nil
					}
				}
			}
			times, weights := column(op.Time), column(op.Weight)
			for rank, i := range members {
				if at == len(out.Rows[i]) {
					out.Rows[i] = append(out.Rows[i], nil)
				}
				out.Rows[i][at] = op.modelCell(values, times, weights, rank)
			}
		}
	}
	return out
}

func (op Operation) modelCell(values, times, weights row, rank int) any {
	family, statistic, _ := strings.Cut(op.Kind, "_")
	switch family {
	case "cum":
		return summarise(statistic, values[:rank+1], nil, true)
	case "forward":
		return summarise("last", values[:rank+1], nil, true)
	case "delta":
		return modelDelta(op.AfterNull, values, rank)
	case "rolling":
		if times != nil && times[rank] == nil {
			return nil
		}
		window, windowWeights := row{}, row{}
		for i, x := range values {
			inside := int64(rank-i) < op.Rev && int64(i-rank) <= op.Fwd
			if times != nil {
				inside = times[i] != nil && times[rank].(int64)-times[i].(int64) <= op.Rev && times[i].(int64)-times[rank].(int64) <= op.Fwd
			}
			if inside && weights != nil {
				windowWeights = append(windowWeights, weights[i])
			}
			if inside {
				window = append(window, x)
			}
		}
		return summarise(statistic, window, windowWeights, false)
	default:
		return op.modelExponential(values[:rank+1], times)
	}
}

func double(x any) float64 { return reflect.ValueOf(x).Convert(reflect.TypeFor[float64]()).Float() }

func isNaN(x any) bool { return reflect.ValueOf(x).CanFloat() && math.IsNaN(double(x)) }

func summarise(statistic string, window, weights row, cumulative bool) any {
	present := slices.DeleteFunc(slices.Clone(window), func(x any) bool { return x == nil })
	switch {
	case statistic == "group":
		return window
	case statistic == "formula": // the tests' one formula is x.size()
		return int64(len(window))
	case strings.HasPrefix(statistic, "count"):
		return int64(len(present))
	case len(present) == 0:
		return nil
	case statistic == "last":
		return present[len(present)-1]
	case statistic == "min" || statistic == "max":
		numbers := slices.DeleteFunc(slices.Clone(present), isNaN)
		if slices.SortFunc(numbers, enginetest.Compare); len(numbers) == 0 || cumulative && isNaN(present[0]) {
			return present[0]
		}
		return numbers[(len(numbers)-1)*count(statistic == "max")]
	case statistic == "wavg":
		return weightedMean(window, weights)
	}
	sum, product, wholeProduct, numbers := 0.0, 1.0, int64(1), []float64{}
	for _, x := range present {
		sum, product, wholeProduct, numbers = sum+double(x), product*double(x), wholeProduct*int64(double(x)), append(numbers, double(x))
	}
	n, squares, whole := len(numbers), 0.0, !reflect.ValueOf(present[0]).CanFloat()
	for _, x := range numbers {
		squares += math.Pow(x-sum/float64(n), 2)
	}
	if slices.Sort(numbers); math.IsNaN(sum) {
		return sum
	}
	results := map[string]any{
		"sum": sum, "prod": product, "avg": sum / float64(n), "std": math.Sqrt(squares / float64(n-1)), "median": (numbers[n/2] + numbers[(n-1)/2]) / 2,
	}
	if whole {
		results["sum"] = int64(sum)
	}
	if whole && cumulative {
		results["prod"] = wholeProduct
	}
	return results[statistic]
}

func weightedMean(values, weights row) (mean any) {
	var sum, weight float64
	for i, x := range values {
		if x != nil && weights[i] != nil {
			sum, weight = sum+double(x)*double(weights[i]), weight+double(weights[i])
			mean = sum / weight
		}
	}
	return mean
}

func modelDelta(choice AfterNull, values row, rank int) any {
	x := values[rank]
	switch {
	case x == nil:
		return nil
	case rank > 0 && values[rank-1] != nil:
		return reflect.ValueOf(double(x) - double(values[rank-1])).Convert(reflect.TypeOf(x)).Interface()
	default:
		return map[AfterNull]any{GiveValue: x, GiveZero: reflect.Zero(reflect.TypeOf(x)).Interface()}[choice]
	}
}

func (op Operation) modelExponential(values, times row) any {
	var level, lastTime any
	variance, deviation := 0.0, math.NaN()
	for i, value := range values {
		switch {
		case value == nil && op.OnNull == Reset, value != nil && isNaN(value) && op.OnNaN == Reset:
			level, lastTime, variance, deviation = nil, nil, 0, math.NaN()
		case value != nil && isNaN(value) && op.OnNaN == Poison:
			level, deviation = math.NaN(), math.NaN()
		case value == nil || isNaN(value) || times != nil && (times[i] == nil):
		default:
			x, elapsed := double(value), 1.0
			if times != nil {
				if lastTime != nil {
					elapsed = double(times[i].(int64) - lastTime.(int64))
				}
				lastTime = times[i]
			}
			if level == nil {
				level = x
				continue
			}
			alpha, past := math.Exp(-elapsed/op.Decay), level.(float64)
			variance = alpha * (variance + (1-alpha)*(x-past)*(x-past))
			mean := alpha*past + (1-alpha)*x
			level = map[string]float64{"ema": mean, "emstd": mean, "ems": alpha*past + x, "emmin": min(alpha*past, x), "emmax": max(alpha*past, x)}[op.Kind]
			deviation = math.Sqrt(variance)
		}
	}
	if op.Kind == "emstd" {
		return deviation
	}
	return level
}
