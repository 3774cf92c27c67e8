package facefold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"facefold/internal/delivery"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/library/project"
	"facefold/table"
)

// The sets of a selection from scores.
const (
	Top    = "top"
	Bottom = "bottom"
)

// Selection is the chosen items, set after set, and in each the best first, unless the request sorts them.
type Selection struct {
	Items *library.Collection
	Picks []Pick
	// Balance compares the two sets, if the request balanced or matched them.
	Balance []Comparison
	// Sureness says what to expect of each class, if the request had Sure.
	Sureness []Sureness
	// Rejected counts the photos that were passed over since a person rejected them.
	Rejected int

	shown   []library.Column
	inputs  []string
	folders bool // each set has its own
	earlier delivery.Earlier
	notify  library.Notifier
}

// Select asks one question of a library's columns. It keeps the items that meet the conditions and fit the search,
// divides them into sets by class or by a column, and takes the best or the worst of each set.
//
// Of duplicates, only the one to keep can be taken, unless the request lists all the items that match. A photo that
// a person rejected is never among the best. Items that are unlike any rated one are passed over, and a notice lists
// them. The library keeps the tables and columns, so that a second request is quick.
func Select(ctx context.Context, lib *library.Library, r SelectRequest) (*Selection, error) {
	if err := r.Check(); err != nil {
		return nil, err
	}
	// The library prepares the search for duplicates while the tables are matched. An error shows where it is used.
	var preparing sync.WaitGroup
	defer preparing.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s, err := newSelector(ctx, lib, r, func() {
		preparing.Go(func() { _, _ = lib.Duplicates(ctx, r.Seed) })
	})
	if err != nil {
		return nil, err
	}
	matches, err := s.matches(ctx)
	if err != nil {
		return nil, err
	}
	if r.hasCounts() {
		if matches, err = s.sorted(ctx, matches); err != nil {
			return nil, err
		}
	}
	sets, err := s.divide(ctx, matches)
	if err != nil {
		return nil, err
	}
	if err := s.fill(ctx, sets); err != nil {
		return nil, err
	}
	if isInOrder := r.hasCounts() && len(sets) == 1; !isInOrder {
		if s.selection.Picks, err = s.sorted(ctx, s.selection.Picks); err != nil {
			return nil, err
		}
	}
	s.selection.Rejected = len(s.rejected)
	s.sayPassed(matches, s.skipped, "duplicate", "Passed over %s (SelectRequest.KeepDuplicates takes them too):")
	s.sayPassed(matches, s.rejected, "rejected photo", "Passed over %s:")
	s.sayPassed(matches, s.junk, "photo", "Passed over %s as blank, blurred or noisy:")
	s.sayUnlike()
	s.sumUpSureness()
	return s.selection, s.addShown(ctx)
}

// selector is the work on one request.
type selector struct {
	SelectRequest
	ranking
	library   *library.Library
	notify    library.Notifier
	selection *Selection

	verdicts []string
	// takesRejects is set if the request asks for the rejected photos, and hasRejects if any verdict is one.
	takesRejects, hasRejects bool
	keepers                  *keepers // nil if duplicates are kept
	// skipped and rejected hold the ids that were passed over, and unlike those that were missed for being unlike.
	skipped, rejected map[string]bool
	unlike            []string
	paths             []string // of the items, or nil
	isUnflagged       []bool
	// junk holds the ids that are no use to an album.
	junk map[string]bool
	// labels are those that people gave, and surePlaces has, for each row, its class's place in the Sureness, or -1.
	labels     library.Column
	surePlaces []int32
}

// newSelector passes loaded on to [SelectRequest.rank].
func newSelector(ctx context.Context, lib *library.Library, r SelectRequest, loaded func()) (s *selector, err error) {
	s = &selector{library: lib, notify: lib.Options().Notify, takesRejects: r.asksForRejects()}
	s.skipped, s.rejected, s.junk = map[string]bool{}, map[string]bool{}, map[string]bool{}
	if s.SelectRequest, err = r.withScores(ctx, lib); err != nil {
		return nil, err
	}
	if s.ranking, err = s.rank(ctx, lib, loaded); err != nil {
		return nil, err
	}
	if err := s.checkScores(); err != nil {
		return nil, err
	}
	items := s.frame.Items
	s.paths = items.Paths
	s.isUnflagged = make([]bool, len(items.IDs))
	s.selection = &Selection{Items: items, inputs: lib.Paths(), earlier: r.earlier(), notify: s.notify}
	s.selection.folders = s.hasClasses() || r.Each != "" || r.Top > 0 && r.Bottom > 0
	s.verdicts, err = keptVerdicts(lib, items)
	s.hasRejects = slices.Contains(s.verdicts, project.Reject)
	return s, err
}

// checkScores refuses a request that does not go with the kind of scores.
func (s *selector) checkScores() error {
	switch {
	case s.hasClasses() && s.Bottom > 0:
		return fmt.Errorf("%s holds classes or people, so SelectRequest.Bottom does not apply", s.scores)
	case !s.hasClasses() && s.Sure > 0:
		const format = "SelectRequest.Sure needs classes or people, and %s holds scores: " +
			"if the ratings are classes, score them with Layout.Classes"
		return fmt.Errorf(format, s.scores)
	case s.listsAll() && s.Search+s.Named == "" && len(s.columns()) == 0:
		return errors.New("say how many to take, with SelectRequest.Top or SelectRequest.Bottom")
	}
	return nil
}

// listsAll tells whether the request only filters, so that no item competes with another.
func (s *selector) listsAll() bool { return !s.hasCounts() && !s.hasClasses() }

// matches returns the picks that meet the conditions, fit the search, and are sure enough. The best come first.
func (s *selector) matches(ctx context.Context) (picks []Pick, err error) {
	if s.Search != "" {
		if s.frame, err = s.frame.Search(ctx, s.Search); err != nil {
			return nil, err
		}
	}
	if s.Like != "" {
		if s.frame, err = s.frame.Near(ctx, s.Like); err != nil {
			return nil, err
		}
	}
	picks = s.named(s.picks)
	if len(s.Where) > 0 {
		holds, err := s.frame.Where(ctx, s.Where)
		if err != nil {
			return nil, err
		}
		picks = picksWhere(picks, func(row int) bool { return holds[row] })
		if len(picks) == 0 {
			s.notify.List(s.Where, "No item meets all of the conditions:")
		}
	}
	if s.Search != "" && len(picks) > 0 {
		if picks, err = s.fitting(ctx, picks); err != nil {
			return nil, err
		}
	}
	if s.Sure > 0 {
		return s.surest(ctx, picks)
	}
	return picks, nil
}

// candidateSet is the picks that one set is taken from, the best first.
type candidateSet struct {
	// name is a class or a value of a column. It is empty for the one list that top and bottom are taken from.
	name  string
	picks []Pick
}

// divide gives each value of the column Each a set, or else each class.
func (s *selector) divide(ctx context.Context, picks []Pick) (sets []candidateSet, err error) {
	var groups []library.Group
	switch {
	case len(picks) == 0:
		return nil, nil
	case s.Each != "":
		column, err := s.frame.Column(ctx, s.Each)
		if err != nil {
			return nil, err
		}
		if groups = column.Groups(rowsOf(picks)); groups == nil {
			return nil, fmt.Errorf("no item that matches has a value in the column %s", column.Name)
		}
		s.sayLacking(picks, column)
	case s.hasClasses():
		groups = byClass(picks)
	default:
		return []candidateSet{{picks: picks}}, nil
	}
	for _, group := range groups {
		sets = append(sets, candidateSet{name: group.Value, picks: seq.At(picks, group.Members)})
	}
	return sets, nil
}

func byClass(picks []Pick) []library.Group {
	classes := library.LabelColumn(seq.Map(picks, func(p Pick) string { return p.Set }))
	return classes.Groups(seq.UpTo(len(picks)))
}

func (s *selector) sayLacking(picks []Pick, column library.Column) {
	lacking := seq.Count(picks, func(p Pick) bool { return !column.Has(p.row) })
	if lacking > 0 {
		s.notify.Say("Left out %s with no %s.", words.Count(lacking, "item"), column.Name)
	}
}

// fill takes the picks of each set.
func (s *selector) fill(ctx context.Context, sets []candidateSet) (err error) {
	if len(sets) > 0 && !s.KeepDuplicates && !s.listsAll() {
		if s.keepers, err = s.newKeepers(ctx); err != nil {
			return err
		}
	}
	if err := s.readFlagsAhead(ctx, sets); err != nil {
		return err
	}
	if !s.hasCounts() { // nearly all will be taken, and a long list is costly to grow
		candidates := 0
		for _, set := range sets {
			candidates += len(set.picks)
		}
		s.selection.Picks = slices.Grow(s.selection.Picks, candidates)
	}
	areAllUnlike := len(sets) > 0
	for _, set := range sets {
		picks, unlike := s.setAsideUnlike(set.picks)
		var ends [2][]Pick
		if len(picks) > 0 {
			areAllUnlike = false
			if ends, err = s.take(ctx, picks, set.name); err != nil {
				return err
			}
		}
		s.noteUnlike(unlike, ends)
		s.addSets(ends, set.name)
	}
	if areAllUnlike {
		return errAllUnlike
	}
	if taken := len(s.selection.Picks); len(sets) == 1 && sets[0].name == "" && taken < s.Top+s.Bottom {
		s.notify.Say("There are only %s to take.", words.Count(taken, "item"))
	}
	return nil
}

func (s *selector) newKeepers(ctx context.Context) (*keepers, error) {
	features, err := s.library.Features(ctx)
	if err != nil {
		return nil, err
	}
	var scored []Pick
	if s.hasScores() {
		scored = s.picks
	}
	type version struct {
		scores  *library.Frame
		ratings string
	}
	now := version{s.scoresAlone, s.library.DecisionsVersion(project.Ratings)}
	m, err := library.Keep(s.library, "merits", now, func() (merits, error) {
		return newMerits(s.library, features, scored)
	})
	if err != nil {
		return nil, err
	}
	return newKeepers(ctx, s.library, m, s.verdicts, s.Seed)
}

// take returns the top and the bottom of one set's candidates.
func (s *selector) take(ctx context.Context, picks []Pick, set string) (ends [2][]Pick, err error) {
	switch {
	case len(s.Balance)+len(s.Match) > 0:
		ends, err = s.stimuli(ctx, picks, set == "")
		if err != nil && set != "" {
			err = fmt.Errorf("in the set %q: %w", set, err)
		}
	case s.Varied:
		ends[0], err = s.album(ctx, picks, set == "")
	case s.hasCounts():
		ends, err = s.ends(ctx, picks, [2]int{s.Top, s.Bottom})
	default:
		ends[0], err = s.best(ctx, picks, len(picks))
	}
	return ends, err
}

// addSets adds each end to the selection, from its best unless the request sorts.
// Their set is their end, unless it has a name.
func (s *selector) addSets(ends [2][]Pick, name string) {
	for end, set := range []string{Top, Bottom} {
		picks := append(s.selection.Picks, ends[end]...)
		named := picks[len(s.selection.Picks):]
		for i := range named {
			named[i].Set = cmp.Or(name, set)
		}
		if !s.sorts() {
			slices.SortStableFunc(named, func(a, b Pick) int { return cmp.Compare(b.Score, a.Score) })
		}
		s.selection.Picks = picks
	}
}

// rowsOf returns the place of each pick in the frame.
func rowsOf(picks []Pick) []int { return seq.Map(picks, func(p Pick) int { return p.row }) }

// picksWhere copies only the picks whose rows pass a test, since a list may be long.
func picksWhere(picks []Pick, test func(row int) bool) []Pick {
	return seq.At(picks, seq.Where(len(picks), func(at int) bool { return test(picks[at].row) }))
}

// addShown leaves out a column that the table has already.
func (s *selector) addShown(ctx context.Context) error {
	isShown := map[string]bool{"id": true, scoreColumn: true, "set": true}
	for _, name := range s.Show {
		column, err := s.frame.Column(ctx, name)
		if err != nil {
			return err
		}
		if key := strings.ToLower(column.Name); !isShown[key] {
			isShown[key] = true
			s.selection.shown = append(s.selection.shown, column)
		}
	}
	return nil
}

// Table has a row for each pick, with the columns that the request asked to show.
func (s *Selection) Table() table.Result {
	columns := []table.ResultColumn{
		table.IDs("id", seq.Map(s.Picks, func(p Pick) string { return p.ID })),
		table.Numbers(scoreColumn, s.Picks, func(p Pick) float64 { return p.Score }),
		table.Texts("set", s.Picks, func(p Pick) string { return p.Set }),
	}
	for _, column := range s.shown {
		columns = append(columns, column.Cells(rowsOf(s.Picks)))
	}
	return table.Result{Columns: columns}
}
