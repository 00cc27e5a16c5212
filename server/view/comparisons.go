package view

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/chrono"
)

var plainNumber = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?$`)

func compared(left, operator, right string) string {
	if operator == "" || operator == "=" {
		operator = "=="
	}
	return left + " " + operator + " " + right
}

func (c *conditions) testText(text string, t term) string {
	if t.operator == "" && t.value != "" {
		return text + ".toLowerCase().contains(" + variable(c, t.value) + ".toLowerCase())"
	}
	return compared(text, t.operator, variable(c, t.value))
}

func testTruth(name string, t term, isEquality bool) (string, error) {
	for _, truth := range []string{"true", "false"} {
		if isEquality && t.value != "" && strings.HasPrefix(truth, strings.ToLower(t.value)) {
			return name + " == " + truth, nil
		}
	}
	return "", errors.New("type true, false or null")
}

func (c *conditions) testNumber(name string, of *dtype.Type, t term) (string, error) {
	whole, notWhole := strconv.ParseInt(t.value, 10, 64)
	x, err := strconv.ParseFloat(t.value, 64)
	switch isPlain := plainNumber.MatchString(t.value); {
	case isPlain && !of.IsNumeric():
		return compared(name, t.operator, "new java.math.BigDecimal("+variable(c, t.value)+")"), nil
	case err != nil || !of.IsFloating() && !isPlain:
		return "", fmt.Errorf("%.40q is not a number; try 5, >5, or >=1 && <10", t.value)
	case math.IsNaN(x) && (t.operator == "" || t.operator == "="):
		return "isNaN(" + name + ")", nil
	case of == dtype.Float:
		return compared(name, t.operator, variable(c, float32(x))), nil
	case of.IsIntegral() && notWhole == nil:
		return compared(name, t.operator, variable(c, whole)), nil
	}
	return compared(name, t.operator, variable(c, x)), nil
}

func (c *conditions) testDuration(name string, t term) (string, error) {
	length, err := chrono.ParseDuration(t.value)
	if err != nil {
		return "", fmt.Errorf("%.40q is not a duration such as PT1.5S", t.value)
	}
	return compared(name, t.operator, variable(c, length)), nil
}

// testTime takes the start of a time for all that begin so: 2024-03 is that month, and >2024-03 is from April on.
func (c *conditions) testTime(name string, of *dtype.Type, t term) (string, error) {
	text, zone, example := t.value, time.UTC, "2024-03-15"
	bound := func(at time.Time) string { return "LocalDate.ofEpochDay(" + variable(c, at.Unix()/(24*60*60)) + ")" }
	switch of {
	case dtype.Instant:
		zone, example = c.zone, "2024-03-15 09:30"
		bound = func(at time.Time) string { return variable(c, withinRange(at)) }
	case dtype.LocalTime:
		text, example, name = "1970-01-01 "+text, "09:30", name+".toNanoOfDay()"
		bound = func(at time.Time) string { return variable(c, at.UnixNano()) }
	}
	start, end, ok := period(text, zone)
	if !ok || of == dtype.LocalDate && len(text) > len(time.DateOnly) {
		return "", fmt.Errorf("%.40q is not like %s, or its start", t.value, example)
	}
	switch t.operator {
	case "<", ">=":
		return compared(name, t.operator, bound(start)), nil
	case "<=":
		return compared(name, "<", bound(end)), nil
	case ">":
		return compared(name, ">=", bound(end)), nil
	}
	return compared(name, ">=", bound(start)) + " && " + compared(name, "<", bound(end)), nil
}

// withinRange returns the nearest time that an Instant can hold.
func withinRange(t time.Time) time.Time {
	if first := time.Unix(0, math.MinInt64+1); t.Before(first) {
		return first
	}
	if last := time.Unix(0, math.MaxInt64); t.After(last) {
		return last
	}
	return t
}

// period returns the times that begin with the text. A final Z, as in a copied cell, stands for UTC.
func period(text string, zone *time.Location) (start, end time.Time, ok bool) {
	if local, isUTC := strings.CutSuffix(text, "Z"); isUTC {
		text, zone = local, time.UTC
	}
	text = strings.TrimRight(strings.Replace(text, "T", " ", 1), "-:. ")
	if len(text) > len(instantLayout) {
		return start, end, false
	}
	start, err := time.ParseInLocation(instantLayout[:len(text)], text, zone)
	switch length := len(text); {
	case length == len("2006"):
		end = start.AddDate(1, 0, 0)
	case length == len("2006-01"):
		end = start.AddDate(0, 1, 0)
	case length == len(time.DateOnly):
		end = start.AddDate(0, 0, 1)
	case length == len("2006-01-02 15"):
		end = start.Add(time.Hour)
	case length == len("2006-01-02 15:04"):
		end = start.Add(time.Minute)
	case length == len(time.DateTime):
		end = start.Add(time.Second)
	case length > len(time.DateTime):
		end = start.Add(time.Duration(math.Pow10(len(instantLayout) - length)))
	default:
		return start, end, false
	}
	return start, end, err == nil
}
