package study

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/session"
)

func TestTheExamplePlanReadsHoweverItIsSaved(t *testing.T) {
	windows := strings.ReplaceAll(examplePlan, "\n", "\r\n")
	utf16 := testkit.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows))
	want := testkit.Must(ParsePlan([]byte(examplePlan)))
	for _, text := range []string{windows, "\uFEFF" + examplePlan, utf16} {
		if got := testkit.Must(ReadPlan(testkit.File(t, "plan.toml", text))); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("got %v", got)
		}
	}
}

func TestEachSettingThatTheExampleOffersWorks(t *testing.T) {
	var lines []string
	for line := range strings.Lines(examplePlan) {
		setting, isComment := strings.CutPrefix(line, "# ")
		if isComment && (strings.Contains(setting, " = ") || strings.HasPrefix(setting, "[[")) {
			line = setting
		}
		lines = append(lines, line)
	}
	plan := testkit.Must(ParsePlan([]byte(strings.Join(lines, ""))))
	if len(plan.Blocks) != 3 || plan.CompletionCode == "" || plan.Blocks[0].ShowMS == 0 {
		t.Errorf("got %+v", plan)
	}
}

func TestAnUntidyPlanGetsAMessageThatNamesTheCause(t *testing.T) {
	good := block("warm", "scale = [1, 7]; trials = 5")
	for plan, want := range map[string]string{
		"":                                                        "[[block]]",
		"partcipants = 5\n" + good:                                `line 2…no setting "partcipants"`,
		good + "participants = 5":                                 `no setting "participants"…above`,
		"title = “Faces”\n" + good:                                "line 2…straight",
		"title = Faces\n" + good:                                  "line 2…quotes",
		"title = 'Caf\xe9'\n" + good:                              "UTF-8",
		"participants = '5'\n" + good:                             "line 2…kind of value",
		"participants = 5001\n" + good:                            "1 to 5000",
		"design = 'between'\n" + good:                             `"different"`,
		"design = 'all'\n" + good:                                 "leave out trials",
		"completion_url = 'x.org/a'\n" + good:                     "https://",
		"completion_url = 'javascript:a()'\n":                     "https://",
		"blocks_each = 2\n" + good:                                "blocks_each",
		"language = 'German please'\n" + good:                     `"de"`,
		good + strings.Replace(good, "block", "Block", 1):         `"block"…capitals`,
		good + "[words]\nstrat = 'Los'":                           `"strat"…start`,
		good + "[words]\ncheck = 'Press it'":                      "{answer}",
		good + block("Warm", "pairs = true; trials = 5"):          "two blocks",
		block("warm", "scale = '1,7'; trials = 5"):                "scale = [1, 7]",
		block("warm", "scale = [7, 1]; trials = 5"):               "lowest and the highest",
		block("warm", "scale = [1, 2, 3]; trials = 5"):            "lowest and the highest",
		block("warm", "scale = [1, inf]; trials = 5"):             "lowest and the highest",
		block("warm", "scale = [1, 7]"):                           "trials must",
		block("warm", "trials = 5"):                               "add scale",
		block("warm", "scale = [1, 7]; pairs = true; trials = 5"): "only one",
		block("warm", "choices = ['a', 'NA']; trials = 5"):        "empty cell",
		block("warm", "choices = ['a', \"b\\nc\"]; trials = 5"):   "one line",
		block("=cmd", "scale = [1, 7]; trials = 5"):               "short name",
		good + "[[ask]]\nname = 'status'\nquestion = 'Married?'":  "column of that name",
		good + "[[ask]]\nname = 'age'":                            "needs a question",
	} {
		_, err := ParsePlan([]byte("consent = 'Yes'\n" + plan))
		testkit.Check(t, "error: "+want, func() string { return plan }, err)
	}
	_, err := ParsePlan([]byte(good))
	testkit.Check(t, "error: consent", func() string { return good }, err)
}

func TestADigitNeverGivesAnotherNumber(t *testing.T) {
	for settings, want := range map[string]string{
		"choices = [0, 1]":              "0:0 1:1",
		"choices = ['no', 'yes']":       "1:no 2:yes",
		"choices = ['none', '1', '2+']": "q:none 1:1 w:2+",
		"choices = [-1, 1]":             "q:-1 1:1",
		"choices = [-1, -2]":            "q:-1 w:-2",
		"scale = [-1, 1]":               "q:-1 w:0 e:1",
		"pairs = true; ties = false":    "arrowleft:left arrowright:right",
	} {
		plan := testkit.Must(ParsePlan([]byte("consent = 'Yes'\n" + block("t", settings+"; trials = 1"))))
		got := seq.Map(plan.Blocks[0].options(), func(o session.Option) string { return o.Keys[0] + ":" + o.Value })
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", settings, got, want)
		}
	}
}
