package duplicates

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"facefold/internal/seq"
	"facefold/internal/testkit"
)

// cachedFiles remembers as the cache does, and counts the photos that are looked at.
type cachedFiles struct {
	files
	stored sync.Map
	looks  int
	// unreadable is a row that gives no thumbnails, or -1.
	unreadable int
}

func (c *cachedFiles) Look(ctx context.Context, rows []int) ([]Seen, error) {
	c.looks += len(rows)
	seen, err := c.files.Look(ctx, rows)
	if at := slices.Index(rows, c.unreadable); at >= 0 {
		seen[at] = Seen{}
	}
	return seen, err
}

func (c *cachedFiles) Remember(key string, compute func() ([]float32, error)) ([]float32, error) {
	if values, isStored := c.stored.Load(key); isStored {
		return values.([]float32), nil
	}
	values, err := compute()
	if err == nil {
		c.stored.Store(key, values)
	}
	return values, err
}

func TestALaterRunLooksOnlyIfItsAnswerMayDiffer(t *testing.T) {
	// The first two are a burst, and the last two are equal files.
	other := shot{scene: 2}.file(0)
	photos := &cachedFiles{files: files{shot{scene: 1}.file(0), shot{scene: 1}.file(3), other, other}}
	noModel := markReader{facesFailure: errors.New("no model")}
	for _, run := range []struct {
		name, version string
		unreadable    int
		faces         markReader
		picked        int
		likeness      float64
		want          []int
		looks         bool
	}{
		{"without a model", "b", -1, noModel, 0, 0, []int{1, 3}, true},
		{"with the model", "b", -1, markReader{}, 0, 0, []int{1, 3}, true},
		{"with an unreadable photo", "a", 3, markReader{}, 0, 0, []int{1}, true},
		{"once it can be read", "a", -1, markReader{}, 0, 0, []int{1, 3}, true},
		{"again", "a", -1, markReader{}, 0, 0, []int{1, 3}, false},
		{"after another pick", "a", -1, markReader{}, 1, 0, []int{0, 3}, true},
		{"with a likeness", "a", -1, markReader{}, 0, 1, []int{3}, true},
		{"of other photos", "c", -1, markReader{}, 0, 0, []int{1, 3}, true},
	} {
		photos.looks, photos.unreadable = 0, run.unreadable
		evidence := Evidence{Photos: photos, Version: run.version, Faces: run.faces, Times: make([]time.Time, 4)}
		evidence.Progress, evidence.Warn = func(_, _ int64) {}, func(string) {}
		finder := NewFinder([]Pair{{A: 0, B: 1, Clear: true}}, evidence, 0)
		finder.RequireLikeness(run.likeness)
		standings := map[int]Standing{}
		for row := range photos.files {
			standings[row] = Standing{Picked: row == run.picked, Rating: math.NaN(), Score: -float64(row)}
		}
		groups := testkit.Must(finder.Groups(t.Context(), seq.UpTo(4)))
		got := testkit.Must(finder.Outdone(t.Context(), groups, standings))
		if !slices.Equal(got, run.want) || (photos.looks > 0) != run.looks {
			t.Errorf("%s: %v are outdone, want %v; looked at %d photos", run.name, got, run.want, photos.looks)
		}
	}
}

// pairJudge relates each even row with the next, and counts its searches.
type pairJudge struct {
	*photoJudge
	searches *int
}

func (j pairJudge) propose(_ context.Context, rows []int, _ uint64) (pairs []Pair, _ error) {
	*j.searches++
	for _, row := range rows {
		pairs = append(pairs, Pair{A: int32(row), B: int32(row ^ 1)})
	}
	return pairs, nil
}

func (pairJudge) related(_ context.Context, pairs []Pair) ([]bool, error) {
	return slices.Repeat([]bool{true}, len(pairs)), nil
}

func TestOneSearchServesEveryLargePart(t *testing.T) {
	evidence := Evidence{Photos: &cachedFiles{}, Version: "a", Times: make([]time.Time, 5000)}
	searches := 0
	for _, part := range []struct{ from, to, searches int }{{0, 10, 1}, {0, 2000, 2}, {3000, 4500, 2}, {0, 5000, 2}} {
		finder := newFinder(nil, pairJudge{newPhotoJudge(evidence), &searches}, 0)
		rows := seq.UpTo(part.to)[part.from:]
		got := slices.Concat(testkit.Must(finder.Groups(t.Context(), rows))...)
		if !slices.Equal(got, rows) || searches != part.searches {
			t.Errorf("%+v: %d rows are in groups, after %d searches", part, len(got), searches)
		}
	}
}
