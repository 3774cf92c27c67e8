package facefold

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"math"
	"path/filepath"
	"strings"

	"facefold/identify"
	"facefold/internal/atomicfile"
	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/matrix"
	"facefold/table"
)

// KnownPeople names some items, and says whom they show: whom a file of labels
// says, or else Person, or else the name of their outermost folder.
type KnownPeople struct {
	Inputs []string
	Options
	By     Labels
	Person string
}

// Enrollment is the outcome of [Enroll].
type Enrollment struct {
	*Gallery
	// Photos were added, and Replaced earlier ones with the same path or features.
	Photos, Replaced int
}

// Enroll adds people to the gallery at path, which need not exist.
func Enroll(ctx context.Context, path string, known KnownPeople) (e Enrollment, err error) {
	before, err := openGalleryOrNew(path)
	if err != nil {
		return e, err
	}
	known.Like = before.MadeFrom
	photos, source, err := known.load(ctx)
	if err != nil {
		return e, err
	}
	e.Photos = len(photos.IDs)
	e.Gallery, err = updateGallery(ctx, path, func(g *Gallery) error {
		if g.MadeFrom == nil {
			g.MadeFrom = &source
		} else if err := g.MadeFrom.Check(source); err != nil { // another run made the gallery meanwhile
			return err
		}
		e.Replaced, err = g.Add(ctx, photos)
		return err
	})
	return e, err
}

// Unenroll erases people from the gallery at path.
func Unenroll(ctx context.Context, path string, people ...string) (*Gallery, error) {
	if _, err := OpenGallery(path); err != nil {
		return nil, err
	}
	return updateGallery(ctx, path, func(g *Gallery) error { return g.Remove(ctx, people...) })
}

func openGalleryOrNew(path string) (*Gallery, error) {
	g, err := OpenGallery(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &Gallery{Gallery: &identify.Gallery{}}, atomicfile.CheckWritable(path)
	}
	return g, err
}

// updateGallery holds a lock from reading to writing, so that of two updates at once neither is lost.
func updateGallery(ctx context.Context, path string, change func(*Gallery) error) (*Gallery, error) {
	unlock, err := atomicfile.Lock(ctx, path)
	if err != nil {
		return nil, err
	}
	defer unlock()
	g, err := openGalleryOrNew(path)
	if err == nil {
		err = change(g)
	}
	if err != nil {
		return nil, err
	}
	if names, _ := g.People(); len(names) == 0 {
		g.MadeFrom = nil
	}
	if g.Source, err = json.Marshal(g.MadeFrom); err != nil {
		return nil, err
	}
	return g, atomicfile.Write(path, g.Write)
}

// load returns the items that have features and show a known person.
func (k KnownPeople) load(ctx context.Context) (photos identify.Photos, _ Source, err error) {
	labels, err := k.By.open(Request{})
	if err != nil {
		return photos, Source{}, err
	}
	items, err := Load(ctx, k.Inputs, k.forFaces())
	if err != nil {
		return photos, Source{}, err
	}
	var people []string
	if labels == nil || labels.files == nil {
		people = k.byFolder(items)
	} else if people, err = labels.of(items, k.Options); err != nil {
		return photos, Source{}, err
	}
	rows := seq.Where(len(people), func(row int) bool { return people[row] != "" && !isPersonLabel(people[row]) })
	unnamed := seq.Distinct(seq.Filter(people, isPersonLabel))
	k.notify(unnamed, "Left out, for having no name yet, %s:", words.Count(len(unnamed), "group"))
	if len(rows) == 0 && len(unnamed) > 0 {
		return photos, Source{}, fmt.Errorf("no group in %s has a name: replace labels such as %s with names", k.By.From, unnamed[0])
	} else if len(rows) == 0 {
		return photos, Source{}, fmt.Errorf("nothing in %s shows one known person: keep a folder for each person, or list them with KnownPeople.By FILE", k.Inputs[0])
	}
	folder, err := filepath.Abs(k.Inputs[0])
	photos.People, photos.IDs = seq.At(people, rows), seq.At(items.RowIDs(), rows)
	photos.Views = matrix.GatherViews(items.Views, rows)
	photos.Keys = seq.Map(photos.IDs, func(id string) string {
		return fmt.Sprintf("%.8x", sha256.Sum256([]byte(filepath.Join(folder, id)))) // a gallery need not tell where its owner keeps things
	})
	return photos, items.Source, err
}

// byFolder returns the person of each row, or "".
func (k KnownPeople) byFolder(items *Collection) (people []string) {
	var loose, crowded []string
	for _, id := range items.RowIDs() {
		person, _, inFolder := strings.Cut(strings.TrimPrefix(strings.ReplaceAll(id, `\`, "/"), "./"), "/")
		switch {
		case items.areFaces() && filenames.PhotoOf(id) != id:
			person, crowded = "", append(crowded, id)
		case k.Person != "":
			person = k.Person
		case !inFolder || person == "":
			person, loose = "", append(loose, id)
		}
		people = append(people, person)
	}
	k.notify(loose, "Left out, for lying in no person's folder, %s:", words.Count(len(loose), "item"))
	k.notify(crowded, "Left out %s that share a photo; cut out the right one, or name it with KnownPeople.By FILE:", words.Count(len(crowded), "face"))
	return people
}

// Gallery is people's features, and how they were made.
type Gallery struct {
	*identify.Gallery
	MadeFrom *Source // nil while nobody is enrolled
}

// OpenGallery reads a gallery that any release saved.
func OpenGallery(path string) (*Gallery, error) {
	return readFile(path, func(r io.Reader) (_ *Gallery, err error) {
		g := &Gallery{}
		if g.Gallery, err = identify.ReadGallery(r); err == nil && len(g.Source) > 0 {
			err = json.Unmarshal(g.Source, &g.MadeFrom)
		}
		return g, err
	})
}

// Matches says whom some items show.
type Matches struct {
	Items *Collection
	// Rows has an entry for each row of the views.
	Rows []identify.Match
}

// Identify names the items of the inputs, a batch at a time. Photos get the gallery's encoder and crop.
func (g *Gallery) Identify(ctx context.Context, inputs []string, options Options, settings identify.Settings) iter.Seq2[Matches, error] {
	identifier, err := g.Identifier(ctx, settings)
	if err != nil {
		return seq.Once(Matches{}, err)
	}
	options.Like = g.MadeFrom
	return seq.Convert(Stream(ctx, inputs, options), func(items *Collection) (Matches, error) {
		rows, err := identifier.Identify(ctx, items.Views)
		return Matches{items, rows}, err
	})
}

// Table has a row for each item.
func (m Matches) Table() table.Result {
	text := func(name string, of func(identify.Match) string) table.ResultColumn {
		return table.ResultColumn{Name: name, Text: byItem(m.Items, m.Rows, "", of)}
	}
	return table.Result{Columns: append([]table.ResultColumn{
		{Name: "id", Text: m.Items.IDs},
		text("person", func(m identify.Match) string { return m.Person }),
		{Name: "confidence", Numbers: byItem(m.Items, m.Rows, math.NaN(), func(m identify.Match) float64 { return roundChance(m.Candidates[0].Confidence) })},
		text("nearest", func(m identify.Match) string { return m.Candidates[0].Nearest }),
		text("best_match", func(m identify.Match) string { return m.Candidates[0].Person }),
		text("runners_up", func(m identify.Match) string {
			return strings.Join(seq.Map(m.Candidates[1:], func(other identify.Candidate) string { return other.Person }), " | ")
		}),
		{Name: "note", Text: m.Items.Notes},
	}, m.Items.boxColumns()...)}
}
