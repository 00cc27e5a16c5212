package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// DecodeArguments reads a JSON object into a struct. Its errors speak of arguments, not of JSON or of Go.
func DecodeArguments(arguments []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(arguments))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	given, isLiteral := strings.CutPrefix(mismatch.Value, "number ")
	if !isLiteral {
		given = "a " + strings.NewReplacer("array", "list", "object", "dict").Replace(given)
	}
	return fmt.Errorf("%s takes %s, not %s", mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:], expected(mismatch.Type), given)
}

func expected(t reflect.Type) string {
	switch value := reflect.Zero(t); {
	case value.CanInt():
		return fmt.Sprintf("an integer of up to %d bits", t.Bits())
	case value.CanUint():
		return fmt.Sprintf("an unsigned integer of up to %d bits", t.Bits())
	case value.CanFloat():
		return "a number"
	case t.Kind() == reflect.Slice:
		return "a list"
	case t.Kind() == reflect.String, t.Kind() == reflect.Bool:
		return "a " + t.Kind().String()
	}
	return "another kind of value"
}
