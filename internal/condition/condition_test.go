package condition

import (
	"slices"
	"strings"
	"testing"

	"facefold/internal/testkit"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]Condition{
		"person=Ann,Bob":    {"person", Equal, "Ann,Bob"},
		" taken >= 2026-06": {"taken", AtLeast, "2026-06"},
		"kind==a=b":         {"kind", Equal, "a=b"},
		"note!=":            {"note", NotEqual, ""},
		"x<-1":              {"x", Below, "-1"},
		"age=<18":           {"age", Equal, "<18"}, // a class of that name
	} {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
	if _, err := Parse("uniqueness"); err == nil || !strings.Contains(err.Error(), "quotes") {
		t.Errorf("what a shell leaves of uniqueness>0.9 gave %v", err)
	}
}

func TestValuesMayStandInQuotes(t *testing.T) {
	for text, want := range map[string]string{
		`Ann , Bob`:      `Ann|Bob`,
		`Ann, "Lee, Cy"`: `Ann|Lee, Cy`,
		`"5"" disk",`:    `5" disk|`,
		`5" disk,"tape`:  `5" disk|"tape`,
		``:               ``,
	} {
		if got := strings.Join(Condition{"x", Equal, text}.Values(), "|"); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestATimeStandsForAllThatStartWithIt(t *testing.T) {
	times := []string{"2026-05-31T23:59:59", "2026-06-01", "2026-06-30T23:59:59", "2026-07-01T00:00:00"}
	for text, want := range map[string]string{
		"t=2026-06":              "-++-",
		"t=2026/6,2026:07:01":    "-+++",
		"t<=2026-06":             "+++-",
		"t>2026-06":              "---+",
		"t<2026-06":              "+---",
		"t>=2026-06-01 00:00":    "-+++",
		"t>2026-06-01T00:00:00Z": "--++",
		"t>=2026":                "++++",
	} {
		passes := testkit.Must(testkit.Must(Parse(text)).TimeTest())
		got := ""
		for _, time := range times {
			if passes(time) {
				got += "+"
			} else {
				got += "-"
			}
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	for _, text := range []string{"t>June", "t=2026-13", "t<2026-02-30", "t>", "t=01/06/2026"} {
		if _, err := testkit.Must(Parse(text)).TimeTest(); err == nil {
			t.Errorf("%s was taken", text)
		}
	}
}

func TestATypedConditionIsOneWordForOneValue(t *testing.T) {
	for value, want := range map[string]string{
		"warm":       `trait=warm`,
		"a b":        `'trait=a b'`,
		"warm, kind": `'trait="warm, kind"'`,
		`"$5"`:       `'trait="""$5"""'`,
	} {
		got := Typed("trait", value)
		parsed, err := Parse(strings.Trim(got, "'"))
		if got != want || err != nil || !slices.Equal(parsed.Values(), []string{value}) {
			t.Errorf("%s gave %s, which is read as %q, %v", value, got, parsed.Values(), err)
		}
	}
}
