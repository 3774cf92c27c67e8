package score_test

import (
	"fmt"
	"testing"

	"facefold/internal/testkit"
	"facefold/score"
)

type goldenCase struct {
	Beta, Mu, Gamma, T0 *float64
	F                   []float64
	New                 []float64
}

func TestPublishedMethodsMatchTheGoldenValues(t *testing.T) {
	var golden struct {
		X              [][]float32
		New            [][]float32 `json:"x_new"`
		Y              []float64   `json:"y_of_first_rows"`
		LGC, FME, NFME []goldenCase
		GFHF           []float64
	}
	testkit.Golden(t, "methods.json", &golden)
	for method, cases := range map[score.Method][]goldenCase{
		score.LGC: golden.LGC, score.FME: golden.FME, score.NFME: golden.NFME, score.GFHF: {{F: golden.GFHF}},
	} {
		for i, c := range cases {
			t.Run(fmt.Sprint(method, i), func(t *testing.T) {
				settings := score.Settings{Method: method, Normalize: score.NormalizeNone}
				settings.Parameters = score.Parameters{Beta: c.Beta, Mu: c.Mu, Gamma: c.Gamma, Width: c.T0}
				fit := fitFirst(t, testkit.Rows(golden.X), golden.Y, settings)
				testkit.Close(t, "f", scoresOf(t, fit), c.F, 1e-6)
				if method == score.FME || method == score.NFME {
					testkit.Close(t, "new items", scores(testkit.Must(fit.Model().Predict(t.Context(), viewOf(testkit.Rows(golden.New))))), c.New, 1e-6)
				}
			})
		}
	}
}
