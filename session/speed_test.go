package session

import (
	"fmt"
	"strings"
	"testing"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/photo"
	"facefold/ratings"
)

// BenchmarkAnswer times one answer until it is on disk, in a CSV file that has 100,000 of the same rater.
func BenchmarkAnswer(b *testing.B) {
	const rated, unrated = 100_000, 10_000
	files := seq.Tabulate(rated+unrated, func(i int) photo.File { return photo.File{ID: fmt.Sprintf("p%06d.jpg", i)} })
	rows := seq.Map(files[:rated], func(file photo.File) string { return file.ID + ",3,\n" })
	path := testkit.File(b, "ratings.csv", "id,rating,fingerprint\n"+strings.Join(rows, ""))
	s := testkit.Must(newSession(requestFor(path), onScale, files, blanks(files)))
	given := 0
	for b.Loop() {
		item := s.byID[fmt.Sprintf("p%06d.jpg", rated+given%unrated)]
		given++
		testkit.Must(s.Answer(Card{item, item}, "4"))
	}
	if got := len(testkit.Must(ratings.Read(path, ratings.Layout{})).Rows); got != rated+given {
		b.Errorf("the file has %d of %d ratings", got, rated+given)
	}
}
