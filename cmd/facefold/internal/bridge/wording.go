package bridge

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"facefold/cmd/facefold/internal/flagnames"
)

// flagName matches a flag, with the word that stands for its value on a command line.
var flagName = regexp.MustCompile(`(^|[\s(\[])--([a-z][a-z-]*)( (FILE|NAME)\b)?`)

// unlikeFlags has the wording that does not follow from a flag's name.
var unlikeFlags = strings.NewReplacer("-n must", "n must", "--list shows", "enroll(gallery) shows")

// inPython puts keywords in place of flags, and of the names of the library's options.
func inPython(text string) string {
	text = unlikeFlags.Replace(flagnames.In(text))
	return flagName.ReplaceAllStringFunc(text, func(match string) string {
		parts := flagName.FindStringSubmatch(match)
		keyword := strings.ReplaceAll(parts[2], "-", "_")
		if keyword == "as" {
			keyword = "as_"
		}
		return parts[1] + keyword
	})
}

// keywordOfField lists the fields of requests whose keywords are not just their names in lower case.
var keywordOfField = map[string]string{"K": "neighbors", "Count": "n", "BOM": "bom"}

var wordStart = regexp.MustCompile(`\B[A-Z]`)

// aboutKeyword rewords an error of decoding, which names Go's fields and types.
func aboutKeyword(err error) error {
	wrong, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	field := ""
	for token := range wrong.JSONPointer.Tokens() {
		if strings.Trim(token, "0123456789") != "" { // not a place in a list
			field = token
		}
	}
	if errors.Is(err, json.ErrUnknownName) {
		return fmt.Errorf("unknown parameter %q", field)
	}
	keyword := cmp.Or(keywordOfField[field], strings.ToLower(wordStart.ReplaceAllString(field, "_$0")))
	return fmt.Errorf("%s takes %s", keyword, valuesOf(wrong.GoType))
}

func valuesOf(t reflect.Type) string {
	if t == nil {
		return "another kind of value"
	}
	switch t.Kind() {
	case reflect.Bool:
		return "True or False"
	case reflect.Int:
		return "a whole number"
	case reflect.Uint64:
		return "a whole number from 0 up"
	case reflect.Float64:
		return "a number"
	case reflect.String:
		return "a string"
	case reflect.Array:
		return fmt.Sprintf("a list of %d values", t.Len())
	case reflect.Slice:
		return "a list"
	default:
		return "another kind of value"
	}
}
