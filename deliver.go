package facefold

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"facefold/internal/delivery"
	"facefold/internal/words"
)

// Delivered counts the files that were put in a folder, those that were there already,
// the sidecars that were brought up to date, and the files of earlier picks that were taken back.
type Delivered struct{ New, Present, Renewed, TakenBack int }

// ErrEarlierPicks is wrapped by the error for a folder that holds picks which no longer belong.
var ErrEarlierPicks = errors.New("earlier picks no longer belong")

// CopyTo copies the picks' photos into a folder, with their raw twins, sidecars and Live Photo videos.
// Several sets get a subfolder each. A photo whose name is taken gets a number.
//
// A hidden record in the folder says what was put there. If earlier picks no longer belong, CopyTo changes nothing
// and returns [ErrEarlierPicks], unless the request had Add or Replace. What a person edited or deleted there stands.
func (s *Selection) CopyTo(ctx context.Context, folder string) (Delivered, error) {
	return s.deliver(ctx, delivery.Request{Folder: folder})
}

// LinkTo is [Selection.CopyTo] with symbolic links, or hard links where the system allows only those.
func (s *Selection) LinkTo(ctx context.Context, folder string) (Delivered, error) {
	return s.deliver(ctx, delivery.Request{Folder: folder, Link: true})
}

// CheckDestination refuses a folder in which a selection would count as more photos of an input.
func CheckDestination(inputs []string, folder string) error {
	return delivery.CheckFolder(inputs, folder)
}

func (s *Selection) deliver(ctx context.Context, r delivery.Request) (Delivered, error) {
	if s.Items.Paths == nil {
		inputs := strings.Join(s.inputs, " or ")
		return Delivered{}, fmt.Errorf("%s holds features: give the folder of photos to copy or link them", inputs)
	}
	r.Inputs, r.Photos = s.inputs, s.Items.Paths
	r.Picks, r.Earlier = s.photos(), s.earlier
	report, err := delivery.Deliver(ctx, r)
	if earlier, ok := errors.AsType[*delivery.EarlierError](err); ok {
		return Delivered{}, earlierPicksError(r.Folder, earlier)
	}
	if err == nil {
		count := func(names []string, noun string) string { return words.Count(len(names), noun) }
		s.notify.List(report.Stayed, "Left %s in %s:", count(report.Stayed, "earlier pick"), r.Folder)
		const differing = "Left %s in %s unlike the original:"
		s.notify.List(report.Differing, differing, count(report.Differing, "file"), r.Folder)
		const deleted = "Did not put back %s that somebody removed from %s (an empty folder is filled anew):"
		s.notify.List(report.Deleted, deleted, count(report.Deleted, "file"), r.Folder)
	}
	return Delivered{report.New, report.Present, report.Renewed, report.TakenBack}, err
}

// photos lists each photo of a set once, since two faces may share one.
func (s *Selection) photos() (photos []delivery.Pick) {
	var subfolders map[string]string
	if s.folders {
		var sets []string
		for _, pick := range s.Picks {
			sets = append(sets, pick.Set)
		}
		subfolders = delivery.Subfolders(sets)
	}
	seen := map[delivery.Pick]bool{}
	for _, pick := range s.Picks {
		photo := delivery.Pick{Path: s.Items.Paths[pick.Item], Subfolder: subfolders[pick.Set]}
		if !seen[photo] {
			seen[photo] = true
			photos = append(photos, photo)
		}
	}
	return photos
}

func earlierPicksError(folder string, earlier *delivery.EarlierError) error {
	advice := "give SelectRequest.Add to keep them, or SelectRequest.Replace to take them back"
	if earlier.Unrecorded {
		advice = "there is no record of who put them there, so SelectRequest.Replace would leave them: " +
			"give SelectRequest.Add to keep them, or choose an empty folder"
	}
	photos := words.Count(len(earlier.Names), "photo")
	return fmt.Errorf("%w: %s holds %s outside this selection (%s): %s",
		ErrEarlierPicks, folder, photos, words.Some(earlier.Names), advice)
}
