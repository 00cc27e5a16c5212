package jsonl_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"deephavengo/connect/jsonl"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/preview"
	"deephavengo/engine/table"
)

func spell(text string) (string, error) {
	t, err := jsonl.Parse(exec.New(nil), text, jsonl.Options{}, new(table.Plan))
	if err != nil {
		return err.Error(), err
	}
	defer t.Release()
	_, columns, err := preview.Ends(exec.New(nil), t, nil, 0, 3)
	var parts []string
	for _, c := range columns {
		parts = append(parts, fmt.Sprintf("%s %s %v", c.Name, library.TypeName(c.Type), c.Cells))
	}
	return strings.Join(parts, "; "), err
}

var cases = map[string]string{
	`{"a":1}` + "\r\n\n" + `{"b":"\u00e9","a":null}`:     "a long [1 <nil>]; b String [<nil> é]",
	`{"a":"1"}` + "\n" + `{"a":1}`:                       `a String ["1" 1]`,
	`{"a":{"x": [1]},"b":"12","c":99999999999999999999}`: `a String [{"x": [1]}]; b String [12]; c BigInteger [99999999999999999999]`,
	`{"a":"2024-01-02"}` + "\n" + `{"a":"NA"}`:           "a String [2024-01-02 NA]",
	"{}\n[1]":                               "line 2: each line must hold one whole object",
	`{"a":1} {"a":2}`:                       "line 1: each line must hold one whole object",
	`{"a":1,"a":2}`:                         `line 1: the key "a" occurs twice`,
	`{"a":` + strings.Repeat("[", 20_000):   "nested more than",
	"[{\"a\":1},\n{\"a\":NaN}]":             "a double [1.0 NaN]",
	"[{\"a\":1},\n{\"a\":}]":                "line 2: not JSON",
	"[{},]":                                 "line 1",
	"{\n \"a\": 1\n}\n{\n \"b\": true\n}\n": "a long [1 <nil>]; b boolean [<nil> true]",
	strings.Repeat(`{"a":"x"}`+"\n", 40_000) + `{"a":1}`:       `a String ["x" "x" 1]`,
	strings.Repeat(`{"a":1}`+"\n", 40_000) + `{"a":0.5,"b":1}`: "a double [1.0 1.0 0.5]; b long [<nil> <nil> 1]",
}

func TestParse(t *testing.T) {
	for text, want := range cases {
		if got, _ := spell(text); !strings.Contains(got, want) {
			t.Errorf("%.60q gave %.200q, want %q", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range cases {
		f.Add(text[:min(len(text), 200)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := spell(text); err != nil && !errors.Is(err, fault.ErrInput) {
			t.Fatal(err)
		}
	})
}
