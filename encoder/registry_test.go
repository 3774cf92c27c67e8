package encoder

import (
	"slices"
	"testing"

	"facefold/internal/seq"
	"facefold/internal/testkit"
)

func TestEveryEntryIsComplete(t *testing.T) {
	if len(seq.Distinct(Names())) != len(registry) {
		t.Errorf("two encoders have one name: %q", Names())
	}
	for _, e := range registry {
		settings := testkit.Must(Settings{Encoder: e.name}.Complete())
		m := testkit.Must(openModel(&settings, Options{}))
		if e.version < 1 || len(m.viewNames) == 0 || m.width < 1 || m.batch < 1 || m.load == nil {
			t.Errorf("%s has the version %d and the model %+v", e.name, e.version, m)
		}
		if e.citation(settings) == "" {
			t.Errorf("%s has no citation", e.name)
		}
		if e.hyperpriors != nil && e.hyperpriors.Check() != nil {
			t.Errorf("%s: %v", e.name, e.hyperpriors.Check())
		}
	}
}

func TestOnlyDescribersHaveWords(t *testing.T) {
	for _, name := range append(Names(), "unknown") {
		words, err := WordDirections(t.Context(), name, BuiltInWords(), Options{})
		if describes := slices.Contains(Describers(), name); describes != (err == nil) {
			t.Errorf("the words of %s gave %v", name, err)
		} else if describes && Describer(registered(name).views[0], words.Cols, nil) != name {
			t.Errorf("%s does not describe its own view", name)
		}
	}
}

func TestTokensMergeOnlyWhereTheSettingsAllow(t *testing.T) {
	for settings, want := range map[Settings]bool{
		{}:                                  true,
		{Encoder: "siglip2,sface"}:          true,
		{Precision: Fast}:                   true,
		{Precision: High}:                   false,
		{Precision: Exact}:                  false,
		{Revision: DetailRevision - 1}:      false,
		{Encoder: "SigLIP2-large, siglip2"}: false,
		{Encoder: "siglip2-large,siglip2", Precision: Auto}: true,
	} {
		merges := registered(SigLIP2).words.shortcuts(testkit.Must(settings.Complete())).Merges
		if (len(merges) > 0) != want {
			t.Errorf("%#v merges %v", settings, merges)
		}
	}
}
