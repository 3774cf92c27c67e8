package ratings

import (
	"fmt"
	"slices"
	"strings"

	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/sheet"
)

// sides returns the columns whose names, or the layout, say that they hold the items of a comparison.
func (r *reading) sides() []int {
	candidates := r.Where(func(j int) bool {
		isOther := r.Is(grid.Rater, grid.Person, grid.List, grid.Remark, grid.Note, grid.Fingerprint)(j)
		return (r.Profiles[j].Filled > 0 || len(r.Body) == 0) && !r.IsIndex(j) && j != r.plan.rater && !isOther
	})
	hasWinner := r.First(r.Is(grid.Winner)) >= 0
	if places := seq.Filter(candidates, func(j int) bool { return grid.IsRankPlace(r.Names[j]) }); len(places) > 1 {
		return places
	} else if hasWinner && r.First(r.Is(grid.Loser)) >= 0 {
		return r.Where(r.Is(grid.Winner, grid.Loser))
	}
	candidates = seq.Filter(candidates, func(j int) bool {
		return !r.Is(grid.Winner, grid.Label, grid.Rating)(j) && !slices.Contains(r.plan.values, j)
	})
	twins := seq.Filter(candidates, func(j int) bool {
		return slices.ContainsFunc(candidates, func(other int) bool { return areSides(r.Names[j], r.Names[other]) })
	})
	if len(twins) > 1 {
		return twins
	} else if r.asked.Form.compares() || hasWinner && len(candidates) == 2 {
		return candidates
	}
	return nil
}

// ownWords returns the words of a name that another lacks.
func ownWords(name, other string) []string {
	return seq.Filter(grid.WordsOf(name), func(word string) bool { return !slices.Contains(grid.WordsOf(other), word) })
}

// areSides recognises two columns of items, such as left and right, or image_a and image_b.
func areSides(a, b string) bool {
	own, theirs := ownWords(a, b), ownWords(b, a)
	if len(own) != 1 || len(theirs) != 1 {
		return false
	}
	pair := min(own[0], theirs[0]) + " " + max(own[0], theirs[0])
	namesItem := grid.HasWord(a, grid.Photo) || grid.HasWord(a, grid.ID)
	return pair == "left right" && (namesItem || len(grid.WordsOf(a)) == 1) || namesItem && len(pair) == 3
}

var answerWords = []string{
	"answer", "response", "resp", "result", "outcome", "decision", "pick", "picked", "chose",
	"vote", "preference", "selection", "more", "win", "wins", "won",
}

// isAnswer recognises a column that says which item won.
func (r *reading) isAnswer(j int) bool {
	isAnswerWord := func(word string) bool { return slices.Contains(answerWords, word) }
	hasAnswerWord := slices.ContainsFunc(grid.WordsOf(r.Names[j]), isAnswerWord)
	return r.isWinner(j) || grid.HasWord(r.Names[j], grid.Label) || hasAnswerWord
}

func (r *reading) isWinner(j int) bool { return grid.HasWord(r.Names[j], grid.Winner) }
func (r *reading) isLoser(j int) bool  { return grid.HasWord(r.Names[j], grid.Loser) }

const tie, unknownSide = -1, -2

// sideWords says what each answer means: the place of one of a row's items, or a tie.
type sideWords map[string]int

func (s sideWords) of(cell string) int {
	if side, isKnown := s[strings.TrimSuffix(strings.ToLower(strings.TrimSpace(cell)), ".0")]; isKnown {
		return side
	}
	return unknownSide
}

func (s sideWords) set(side int, words ...string) {
	for _, word := range words {
		s[word] = side
	}
}

// sideWordsOf returns those for column j, which chooses among the shown columns.
func (r *reading) sideWordsOf(shown []int, j int) sideWords {
	values := seq.Set(r.categoriesOf(j))
	sides := r.usualSideWords(shown, values)
	for k, column := range shown {
		sides.set(k, strings.ToLower(r.Names[column]))
		if r.IsUnnamed(column) {
			continue
		}
		for _, word := range ownWords(r.Names[column], r.Names[shown[(k+1)%len(shown)]]) {
			isNumber := sheet.IsDigits(word)
			// With a 0 among the answers, the 1 of img1 may be true, or the second from 0.
			isUnsure := values["0"] && (word == "1" && (sides["0"] != 0 || k != 1) || len(shown) > 2 && isNumber)
			if !isUnsure {
				sides.set(k, word)
			}
			if len(shown) == 2 && !isNumber && slices.Contains(grid.WordsOf(r.Names[j]), word) { // as in "left_wins"
				sides.set(k, "1", "true", "yes")
				sides.set(1-k, "0", "false", "no")
				return sides
			}
		}
	}
	return sides
}

// usualSideWords knows letters, numbers and places.
func (r *reading) usualSideWords(shown []int, values map[string]bool) sideWords {
	sides := sideWords{}
	sides.set(tie, "tie", "tied", "equal", "draw", "same", "both", "neither", "none", "=", "0.5", "0,5")
	for k := range shown {
		sides.set(k, string(rune('a'+k)))
		if len(shown) > 2 && values["0"] && !values[fmt.Sprint(len(shown))] {
			sides.set(k, fmt.Sprint(k))
		} else if !values["0"] || values["2"] {
			sides.set(k, fmt.Sprint(k+1))
			sides.set(tie, "0")
		}
	}
	if len(shown) != 2 {
		return sides
	}
	sides.set(0, "left", "l", "first")
	sides.set(1, "right", "r", "second")
	if _, isNumbered := sides["2"]; isNumbered && slices.Contains(grid.WordsOf(r.Names[shown[1]]), "left") {
		sides.set(1, "1", "l") // 1 is left, wherever its column stands
		sides.set(0, "2", "r")
	}
	return sides
}

// namesSides tells whether every value of a column is a side or a tie, and both sides win.
func (r *reading) namesSides(shown []int, j int) bool {
	sides := seq.Set(seq.Map(seq.Filter(seq.Distinct(r.categoriesOf(j)), isFilled), r.sideWordsOf(shown, j).of))
	return !sides[unknownSide] && sides[0] && sides[1]
}
