package facefold_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"facefold"
	"facefold/encoder"
	"facefold/evaluate"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/library"
	"facefold/score"
)

// portraits asks for SCUT-FBP5500's four views, and all its mean ratings.
func portraits(t *testing.T) facefold.Request {
	testkit.Slow(t)
	folder := testkit.Shared(t, "data/scut-fbp5500")
	r := facefold.Request{Ratings: []string{folder + "/All_labels.txt"}}
	r.Features.IDs = r.Ratings[0]
	r.Inputs = seq.Map([]string{"pooled", "block10", "block11", "block12"}, func(view string) string { return folder + "/siglip2/" + view + ".npy" })
	return r
}

func TestWordsHelpAFewRatingsAndADescriptionDoesNoHarm(t *testing.T) {
	pc := func(change func(*facefold.Request)) []float64 {
		r := portraits(t)
		change(&r)
		lib := testkit.Must(library.Open(t.Context(), r.Inputs, r.Options))
		protocol := evaluate.Protocol{Rated: []int{25, 50}, Repeats: 20, Unstratified: true}
		request := facefold.EvaluateRequest{LearnRequest: r.LearnRequest, Protocol: protocol}
		report := testkit.Must(facefold.Evaluate(t.Context(), lib, request))
		return seq.Map(report.Results, func(r evaluate.Result) float64 { return r.Of(evaluate.PC).Mean })
	}
	usual, plain := pc(func(*facefold.Request) {}), pc(func(r *facefold.Request) { r.Settings.Without = []score.Refinement{score.WordPrior} })
	described := pc(func(r *facefold.Request) { r.Describe = [][2]string{{"attractive", "unattractive"}} })
	if usual[0] < plain[0]+0.005 || usual[1] < plain[1] || described[0] < usual[0] || described[1] < usual[1]-0.001 {
		t.Errorf("PC at 25 and 50 ratings: %.4f, without words %.4f, and with a description %.4f", usual, plain, described)
	}
}

func TestSuggestionsForTheTopAreBetterItems(t *testing.T) {
	all := testkit.Must(facefold.Open(t.Context(), portraits(t)))
	truth := seq.Map(all.Ratings()[0].Truths(), func(t score.Truth) float64 { return t.Value })
	given := []score.Ratings{{Items: seq.UpTo(50), Values: truth[:50]}}
	d := testkit.Must(facefold.Learn(t.Context(), all.Library, facefold.LearnRequest{Given: given}))
	picked := testkit.Must(d.Suggest(t.Context(), facefold.SuggestRequest{Count: 30, Top: true})).Singles
	if mean := stat.Mean(seq.At(truth, picked), nil); len(seq.Distinct(picked)) != 30 || slices.Min(picked) < 50 || mean < 3.8 {
		t.Errorf("picked %v, whose mean rating is %.2f", picked, mean)
	}
}

func TestTheLargerEncoderIsNamedOnlyWhereItWouldPay(t *testing.T) {
	for _, test := range []struct {
		encoder      string
		items, rated int
		useful, want bool
	}{
		{"", 1000, 100, true, true}, {"", 1000, 100, false, false}, {"", 1000, 10, true, false},
		{"", 1000, 900, true, false}, {"", 50_000_000, 100, true, false}, {encoder.Pixels, 1000, 100, true, false},
	} {
		s := facefold.Summary{Encoder: &encoder.Settings{Encoder: cmp.Or(test.encoder, encoder.SigLIP2)}}
		s.Items, s.Rated, s.Accuracy = test.items, test.rated, &score.Accuracy{PC: 0.8, Useful: test.useful}
		if got := s.Advice(); (got != "") != test.want {
			t.Errorf("%+v: %q", test, got)
		}
	}
}

func TestAdviceDoesNotTurnSecondsIntoMinutes(t *testing.T) {
	s := facefold.Summary{Encoder: &encoder.Settings{Encoder: encoder.SigLIP2, Crop: encoder.CropNone}, Portraits: true}
	s.Items, s.Rated, s.Accuracy = 40, 30, &score.Accuracy{PC: 0.8, Useful: true}
	if advice := s.Advice(); !strings.Contains(advice, "under a minute") {
		t.Errorf("got %q", advice)
	}
}

func TestTheRecogniserIsNamedOnlyForPortraits(t *testing.T) {
	d := testkit.Must(facefold.Open(t.Context(), portraits(t)))
	given := facefold.LearnRequest{Given: []score.Ratings{{Items: seq.UpTo(50), Values: d.Ratings()[0].Values[:50]}}}
	s := testkit.Must(testkit.Must(facefold.Learn(t.Context(), d.Library, given)).Summary(t.Context()))
	s.Encoder = &encoder.Settings{Encoder: encoder.SigLIP2, Crop: encoder.CropNone}
	s.Accuracy = &score.Accuracy{PC: 0.8, Useful: true}
	if advice := s.Advice(); !strings.Contains(advice, "siglip2,sface") {
		t.Errorf("for portraits: %q", advice)
	}
	places := testkit.Must(encoder.WordDirections(t.Context(), encoder.SigLIP2, []string{"sunny"}, encoder.Options{}))
	s.Portraits = testkit.Must(encoder.ArePortraits(encoder.SigLIP2, places))
	if advice := s.Advice(); strings.Contains(advice, "sface") {
		t.Errorf("for places: %q", advice)
	}
}

func TestPeopleInOneStudioAreNoDuplicates(t *testing.T) {
	testkit.Slow(t)
	lib := testkit.Must(library.Open(t.Context(), []string{testkit.Shared(t, "data/orl")}, library.Options{}))
	defer lib.Close()
	found := testkit.Must(facefold.FindDuplicates(t.Context(), lib, facefold.DuplicatesRequest{}))
	for _, set := range found.Sets {
		ids := seq.Map(set, func(member facefold.Duplicate) string { return found.Items.IDs[member.Item] })
		if len(seq.Distinct(seq.Map(ids, func(id string) string { return id[:3] }))) > 1 {
			t.Errorf("%q are one set", ids)
		}
	}
}
