package study

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"facefold/internal/atomicfile"
	"facefold/internal/seq"
)

//go:embed plan.toml
var examplePlan string

// WriteExamplePlan writes a plan whose comments explain it.
func WriteExamplePlan(path string) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, examplePlan)
		return err
	})
}

// ReadPlan reads a TOML file, and checks it.
func ReadPlan(path string) (Plan, error) {
	const largest = 1 << 20
	file, err := os.Open(path)
	if err != nil {
		return Plan{}, err
	}
	defer file.Close()
	// Notepad may add a byte-order mark, or save as UTF-16.
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, largest+1))
	if err != nil {
		return Plan{}, err
	} else if len(text) > largest {
		return Plan{}, fmt.Errorf("%s is over 1 MiB, which is too large for a plan", path)
	}
	plan, err := ParsePlan(text)
	if err != nil {
		return plan, fmt.Errorf("%s: %w", path, err)
	}
	return plan, nil
}

// ParsePlan is [ReadPlan] for a file's content.
func ParsePlan(text []byte) (Plan, error) {
	plan := NewPlan()
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&plan); err != nil {
		return plan, explain(err, strings.Split(string(text), "\n"))
	}
	if err := checkSpelling(text); err != nil {
		return plan, err
	}
	plan.Design = Design(strings.ToLower(strings.TrimSpace(string(plan.Design))))
	for at := range plan.Blocks {
		plan.Blocks[at].Trait = strings.TrimSpace(plan.Blocks[at].Trait)
	}
	if strings.TrimSpace(plan.Consent) == "" {
		return plan, errors.New("the plan needs a consent text, which says what is asked and stored")
	}
	return plan, plan.Check()
}

// checkSpelling refuses [[block]] beside [[Block]]. The decoder takes both for one setting, and keeps only the last.
func checkSpelling(text []byte) error {
	var settings map[string]any
	if err := toml.Unmarshal(text, &settings); err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(settings))
	if at := seq.FirstRepeat(seq.Map(names, strings.ToLower)); at >= 0 {
		return fmt.Errorf("%q is also written with capitals: use small letters each time", strings.ToLower(names[at]))
	}
	return nil
}

// explain words the parser's error for someone who has not written TOML before.
func explain(err error, lines []string) error {
	if unknown, isUnknown := errors.AsType[*toml.StrictMissingError](err); isUnknown {
		first := unknown.Errors[0]
		line, _ := first.Position()
		key := first.Key()
		if len(key) > 1 {
			const format = "line %d: [[%s]] has no setting %q; those of the whole study go above the first [[…]]"
			return fmt.Errorf(format, line, key[0], key[len(key)-1])
		}
		return fmt.Errorf("line %d: a plan has no setting %q", line, strings.Join(key, "."))
	}
	malformed, isMalformed := errors.AsType[*toml.DecodeError](err)
	if !isMalformed {
		return err
	}
	number, _ := malformed.Position()
	line := strings.TrimSpace(lines[min(number, len(lines))-1])
	cause := strings.TrimPrefix(malformed.Error(), "toml: ")
	switch {
	case strings.ContainsAny(line, "“”„"):
		cause = `quotes must be straight, as in "text"`
	case strings.Contains(cause, "UTF-8"):
		cause = "save the plan as UTF-8"
	case line == "[block]" || line == "[ask]":
		cause = "write each with double brackets"
	case strings.Contains(cause, "cannot decode") || strings.Contains(cause, "cannot store"):
		cause = `that is the wrong kind of value; write as in trials = 40, scale = [1, 7], pairs = true or trait = "warm"`
	default:
		cause += `; text goes in quotes, and a list in [brackets]`
	}
	return fmt.Errorf("line %d, %.60q: %s", number, line, cause)
}
