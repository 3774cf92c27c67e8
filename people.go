package facefold

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"facefold/encoder"
	"facefold/identify"
	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/library/project"
	"facefold/photo"
	"facefold/table"
)

// PeopleRequest says how [GroupPeople] works.
type PeopleRequest struct {
	// By has names to start from. The project's serve for the faces that it does not name.
	By   Labels
	Seed uint64
}

// People is the faces of a collection, grouped by person.
type People struct {
	Items *library.Collection
	// Members has an entry for each item.
	Members []identify.Member

	given  []string // the name that a person gave each item, or ""
	labels []string // of each group
}

// GroupPeople sorts the faces by person. A face that has a name keeps it, and the others may join it.
func GroupPeople(ctx context.Context, lib *library.Library, r PeopleRequest) (*People, error) {
	labels, err := r.By.open(LearnRequest{})
	if err != nil {
		return nil, err
	}
	items, err := featuresOfPeople(ctx, lib)
	if err != nil {
		return nil, err
	}
	given, err := givenNames(ctx, lib, items, labels)
	if err != nil {
		return nil, err
	}
	reportRepeatedNames(items, given, lib.Options().Notify)
	exclusions, err := lib.Decided(items, project.Exclusions)
	if err != nil {
		return nil, err
	}
	faces := identify.Faces{Views: items.Views, Names: seq.At(given, items.Usable())}
	faces.NotNames = seq.Map(seq.At(exclusions, items.Usable()), ruledOut(given))
	faces.Scores = faceScores(items)
	faces.Photos, _ = seq.Index(seq.Map(items.RowIDs(), filenames.PhotoOf))
	rows, err := identify.Group(ctx, faces, r.Seed)
	if err != nil {
		return nil, err
	}
	nobody := identify.Member{Person: -1, Confidence: math.NaN()}
	p := &People{Items: items, Members: byItem(items, rows, nobody), given: given}
	p.labels = labelGroups(p.Groups(), given)
	return p, nil
}

// ruledOut returns what turns a face's exclusions into names as they were given. A stranger has none of them.
func ruledOut(given []string) func(exclusions []string) []string {
	names := seq.Distinct(given)
	return func(exclusions []string) []string {
		if exclusions == nil {
			return nil
		}
		isStranger := isAmongNames(project.Anyone, exclusions)
		return seq.Filter(names, func(name string) bool {
			return isStranger && name != "" || isAmongNames(cmp.Or(name, project.Unnamed), exclusions)
		})
	}
}

// featuresOfPeople refuses a file in which the faces only help to score whole photos. The photos' looks would
// decide who is who, and whoever embedded them with a recogniser expects otherwise.
func featuresOfPeople(ctx context.Context, lib *library.Library) (*library.Collection, error) {
	items, err := lib.ForFaces().Features(ctx)
	if err != nil {
		return nil, err
	}
	if made := items.Source.Encoder(); made != nil && made.Crop == encoder.CropOwn {
		const format = "the features in %s are for scoring whole photos, and do not tell people apart: " +
			"give the photos, or embed them with Settings.Encoder %s alone"
		return nil, fmt.Errorf(format, words.Some(lib.Paths()), encoder.SFace)
	}
	return items, nil
}

// faceScores returns the detector's score for each row of the views, or nil for features from a file.
func faceScores(items *library.Collection) []float32 {
	return seq.IfAny(items.FaceScores, items.Usable())
}

// givenNames returns the name that a person gave each item, or "".
func givenNames(
	ctx context.Context, lib *library.Library, items *library.Collection, labels *labelList,
) ([]string, error) {
	names, err := namesInProject(lib, items)
	if err != nil || labels == nil {
		return names, err
	}
	var listed []string
	if labels.files == nil {
		// A face that its folder does not name is grouped all the same, so there is nothing to report.
		listed = byItem(items, KnownPeople{}.byFolder(lib, items, nil), "")
	} else if listed, err = namesOf(ctx, lib, items, labels.files[0]); err != nil {
		return nil, err
	}
	for item, name := range listed {
		if name != "" && !IsUnnamed(name) {
			names[item] = name
		}
	}
	return names, nil
}

// namesInProject returns the name that the project has for each item, or "". A placeholder is no name.
func namesInProject(lib *library.Library, items *library.Collection) ([]string, error) {
	given, err := lib.Decided(items, project.Names)
	names := seq.Map(given, latest)
	for item, name := range names {
		if name != "" && IsUnnamed(name) {
			names[item] = ""
		}
	}
	return names, err
}

// repeatedNames lists each set of faces that have one photo and one name. There is a name, or "", for each item.
func repeatedNames(items *library.Collection, names []string) [][]int {
	type inPhoto struct{ photo, name string }
	named := seq.Where(len(names), func(item int) bool { return names[item] != "" && !IsUnnamed(names[item]) })
	_, sets := seq.Group(seq.Map(named, func(item int) inPhoto {
		return inPhoto{filenames.PhotoOf(items.IDs[item]), norm.NFC.String(strings.TrimSpace(names[item]))}
	}))
	sets = seq.Filter(sets, func(set []int) bool { return len(set) > 1 })
	return seq.Map(sets, func(set []int) []int { return seq.At(named, set) })
}

// reportRepeatedNames tells of what is a slip more often than a mirror. The names stand, since a person gave them.
func reportRepeatedNames(items *library.Collection, names []string, notify library.Notifier) {
	repeated := seq.Map(repeatedNames(items, names), func(set []int) string {
		return fmt.Sprintf("%s: %q", strings.Join(seq.At(items.IDs, set), ", "), names[set[0]])
	})
	notify.List(repeated, "These faces of one photo have one name. They keep it, as in a mirror or a collage:")
}

// labelGroups gives each group its name, or else a number. The numbers have one width, so that
// replacing one label with a name changes no other.
func labelGroups(groups [][]int, given []string) []string {
	labels := seq.Map(groups, func(items []int) string { return cmp.Or(seq.At(given, items)...) })
	unnamed := seq.Where(len(labels), func(person int) bool { return labels[person] == "" })
	width := len(strconv.Itoa(len(unnamed)))
	for i, person := range unnamed {
		labels[person] = fmt.Sprintf("unnamed-%0*d", width, i+1)
	}
	return labels
}

// Label returns a group's name, or else a number from 1.
// That means nothing outside one run, so [Enroll] takes no such label.
func (p *People) Label(person int) string { return p.labels[person] }

var numberedLabel = regexp.MustCompile(`(?i)^unnamed([-_ ]*\d+)?$`)

// IsUnnamed tells whether a label is one that [People.Label] made up, or a placeholder such as "unknown".
func IsUnnamed(label string) bool {
	return numberedLabel.MatchString(label) || photo.IsPlaceholder(label)
}

// Groups lists the items of each person.
func (p *People) Groups() (groups [][]int) {
	for item, member := range p.Members {
		if person := member.Person; person >= 0 {
			groups = append(groups, make([][]int, max(person+1-len(groups), 0))...)
			groups[person] = append(groups[person], item)
		}
	}
	return groups
}

// Table has a row for each item.
func (p *People) Table() table.Result {
	count := len(p.Members)
	labels, chances, notes := make([]string, count), make([]float64, count), slices.Clone(p.Items.Notes)
	for item, member := range p.Members {
		chances[item] = roundChance(member.Confidence)
		switch {
		case p.given[item] != "":
			labels[item], chances[item] = p.given[item], 1
		case member.Person >= 0:
			labels[item] = p.Label(member.Person)
			if !IsUnnamed(labels[item]) {
				notes[item] = project.NoteGuessed
			}
		}
	}
	return table.Result{Columns: append([]table.ResultColumn{
		table.IDs("id", p.Items.IDs),
		{Name: "person", Text: labels},
		{Name: "confidence", Numbers: chances},
		{Name: "note", Text: notes},
	}, p.Items.PhotoColumns()...)}
}

func roundChance(chance float64) float64 { return math.Round(chance*1e4) / 1e4 }
