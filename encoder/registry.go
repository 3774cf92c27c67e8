package encoder

import (
	"context"
	"fmt"
	"slices"

	"facefold/encoder/internal/siglip"
	"facefold/photo"
	"facefold/photo/detail"
	"facefold/score/hyperprior"
)

// entry is all that is known of a built-in encoder. A new encoder is one more in the registry.
type entry struct {
	name string
	// version keys the cache, so it must rise whenever the features change.
	version  int
	citation func(Settings) string
	views    []string
	columns  int           // of each view
	side     int           // of the network's input
	framing  photo.Framing // of a face
	crop     string        // what it needs if none is asked for; "" leaves the default
	// measuresDetail adds [DetailView] to the views of a whole photo.
	measuresDetail bool

	// onCPU and onGPU load no weights. onGPU may be nil.
	onCPU, onGPU func(Settings, Options) runner

	// words, unless nil, has the text tower whose words are directions in the first view.
	// `make words` writes the table of the built-in words for each encoder that has one.
	words *checkpoint
	// hyperpriors, unless nil, were fitted to these features together with the built-in words.
	hyperpriors *hyperprior.Set
}

// runner is one way to run an encoder.
type runner struct {
	variant string // what else the features depend on, after a comma
	batch   int    // the photos that the network takes best at once
	load    func(context.Context) (network, error)
}

// registry lists the built-in encoders, the default first.
var registry = []entry{
	// The whole file has the SHA-256 612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b.
	sigLIPEntry(&checkpoint{
		name:       SigLIP2,
		repository: "google/siglip2-base-patch16-224",
		revision:   "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
		Config: siglip.Config{
			Side: 224, Width: 768, Hidden: 3072, Blocks: 12,
			ViewBlocks: []int{10, 11, 12},
			Registers:  []int{1, 13, 28, 41, 55, 153},
		},
		merges: map[string]siglip.Merges{
			Auto: {7: 78},
			Fast: {3: 30, 5: 40, 7: 45, 9: 20},
		},
		batch: 32,
		vision: stretch{
			1_129_264_008, 371_536_896,
			"18961e504f32bb65c0c1bb0ae3d0b23b7b2d587c733644d3df1be655b4a52fb5",
		},
		text: stretch{
			786_677_640, 342_586_368,
			"c28783ad42ad27cc54dfc4f69b9ee3effdf05ca4fef02238f51bf1d0c19b3102",
		},
		positions: stretch{
			49_032, 196_608,
			"204dad64fb7d897411020b9f2c6cc6944e23736e2374459b7af41e1c252c7d23",
		},
		tokenizer:        tokenizerFile,
		vocabularyOffset: 245_640,
		vocabularyPins:   baseVocabulary,
		logScale:         4.7244534,
		bias:             -16.771725,
	}),
	// The whole file has the SHA-256 fa34f822f016dbb167d8d0e3a8af99b5e199aa28573360d4295252b9ec418e2a.
	sigLIPEntry(&checkpoint{
		name:       SigLIP2Large,
		repository: "google/siglip2-large-patch16-256",
		revision:   "787800c8990e6f058423089178e718139608408c",
		Config: siglip.Config{
			Side: 256, Width: 1024, Hidden: 4096, Blocks: 24,
			ViewBlocks: []int{16, 18, 20, 22, 24},
			Registers:  []int{47, 223},
		},
		// Up to block 12 this network is still choosing more registers, others in each photo.
		merges: map[string]siglip.Merges{
			Auto: {13: 90},
			Fast: {6: 50, 9: 30, 13: 70, 17: 20},
		},
		batch: 16,
		vision: stretch{
			2_262_379_464, 1_263_824_896,
			"cc5864747010ad88a793d3228d9ac093ca163f77e7ad66b5c94830bfe15a63da",
		},
		text: stretch{
			1_048_935_368, 1_213_444_096,
			"358ae6824a6659c8b955a730cef4f57898d3bf5d4d782101be6b11896959856e",
		},
		positions: stretch{
			97_224, 262_144,
			"c9d14962b8b4034972b7c4462b968020c3bcb163b977a54f38cf498c76357f74",
		},
		tokenizer:        tokenizerFile,
		vocabularyOffset: 359_368,
		vocabularyPins:   largeVocabulary,
		logScale:         4.6825914,
		bias:             -16.347614,
	}),
	{
		name:     SFace,
		version:  1,
		citation: func(Settings) string { return "SFace" },
		views:    []string{SFace},
		columns:  sfaceColumns,
		side:     112,
		framing:  photo.Tight,
		crop:     CropFace,
		onCPU:    sfaceRunner,
	},
	{
		name:     Pixels,
		version:  1,
		citation: func(Settings) string { return "64×64 grey pixels" },
		views:    []string{Pixels},
		columns:  pixelsSide * pixelsSide,
		side:     pixelsSide,
		framing:  photo.Head,
		onCPU:    pixelsRunner,
	},
}

// sigLIPEntry returns the entry of a SigLIP 2 checkpoint.
func sigLIPEntry(c *checkpoint) entry {
	// The features are of a known kind, so a few ratings should not move far from what suits it.
	const spread = 0.25
	return entry{
		name:    c.name,
		version: 2,
		citation: func(s Settings) string {
			return fmt.Sprintf("SigLIP 2 (%s, revision %.8s, precision %s)", c.repository, c.revision, s.Precision)
		},
		views:          c.ViewNames(),
		columns:        c.Width,
		side:           c.Side,
		framing:        photo.Head,
		onCPU:          func(s Settings, options Options) runner { return c.onCPU(s, options) },
		onGPU:          func(s Settings, options Options) runner { return c.onDevice(s, options) },
		words:          c,
		measuresDetail: true,
		hyperpriors: &hyperprior.Set{
			Rate:      hyperprior.LogT{Location: 1.0 / 64, Scale: 0.7},
			Noise:     hyperprior.LogT{Location: 1, Scale: 0.7},
			View:      hyperprior.LogT{Location: 1, Scale: spread},
			Leading:   hyperprior.LogT{Location: 0.45, Scale: spread},
			Words:     hyperprior.LogT{Location: 0.5, Scale: spread},
			Measures:  hyperprior.General().Measures,
			Embedding: hyperprior.General().Embedding,
			// The words hold most of what a description says, and it must add to them.
			Axis:        hyperprior.LogT{Location: 0.03, Scale: spread},
			AxisMargin:  2,
			GraphMargin: 2,
			Firm:        true,
		},
	}
}

// registered returns the entry of that name, or an empty one.
func registered(name string) entry {
	at := slices.IndexFunc(registry, func(e entry) bool { return e.name == name })
	if at < 0 {
		return entry{}
	}
	return registry[at]
}

// model takes complete settings.
func (e entry) model(s Settings, options Options) model {
	open := e.onCPU
	if s.Device == CUDA {
		open = e.onGPU
	}
	run := open(s, options)
	recipe := fmt.Sprintf("%s %d%s", e.name, e.version, run.variant)
	names := e.views
	switch {
	case s.Crop == CropOwn:
		names = []string{FaceView, InnerFaceView}
		recipe += ", with " + innerLayer
	case s.Crop == CropNone && e.measuresDetail && s.Revision >= DetailRevision:
		names = append(slices.Clip(names), DetailView)
		recipe += fmt.Sprint(", detail measures ", detail.Version)
	}
	return model{
		recipe:    recipe,
		viewNames: names,
		columns:   e.columns,
		width:     e.side,
		height:    e.side,
		framing:   e.framing,
		batch:     run.batch,
		load:      run.load,
	}
}

// Names lists the built-in encoders, the default first.
func Names() (names []string) {
	for _, e := range registry {
		names = append(names, e.name)
	}
	return names
}

// Describers lists the encoders that know words.
func Describers() []string {
	return slices.DeleteFunc(Names(), func(name string) bool { return !isDescriber(name) })
}

func isDescriber(name string) bool { return registered(name).words != nil }

// Hyperpriors returns a copy of those that suit an encoder's features with its built-in words, or nil if it has none.
func Hyperpriors(encoder string) *hyperprior.Set {
	if own := registered(encoder).hyperpriors; own != nil {
		return new(*own)
	}
	return nil
}
