package ratings

import (
	"strings"
	"testing"

	"facefold/internal/testkit"
)

func TestAColumnOfWinnersHasOneMeaning(t *testing.T) {
	for rows, want := range map[string]string{
		"|3,4,1|2,5,2|4,1,1": "3.jpg>4.jpg 5.jpg>2.jpg 4.jpg>1.jpg", // sides, since the first cannot be a name
		"|2,1,1|3,2,2":       "1.jpg>2.jpg 2.jpg>3.jpg",
		"|1,2,|1,3,":         "",
		"":                   "",
	} {
		r, err := readFor(t, "1.jpg 2.jpg 3.jpg 4.jpg 5.jpg", "r.csv", "left,right,winner"+rows, Layout{})
		testkit.Check(t, want, r.brief, err)
	}
}

func TestPairsWithoutAnAnswerAreCounted(t *testing.T) {
	const rows = "left,right,winner|a,b,a|b,c,|a,c,NA|,,|a,c,tie"
	r := testkit.Must(readFor(t, "a b c", "r.csv", rows, Layout{}))
	if summary := r.Summary(); !strings.HasSuffix(summary, "Left out: 2 rows without an answer.") {
		t.Error(summary)
	}
}
