package table

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"facefold/internal/seq"
)

// role is what the name of a column or an array says about its content.
type role int

const (
	unknownRole role = iota
	photoRole        // names the item, and outranks idRole
	idRole
	indexRole // numbers the rows; names the item only if nothing else does
	ratingRole
	labelRole // the thing to predict, as a score or a class
	classRole
	raterRole
	personRole // a rater if items repeat, else perhaps the person shown
	winnerRole
	loserRole
	rankRole
	listRole
	traitRole
	fingerprintRole
	noteRole
	remarkRole // never a rating
)

// key reduces a name to its lower-case letters and digits.
func key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func roleOf(name string) role {
	word := key(name)
	if found := roleOfWord(word); found != unknownRole {
		return found
	}
	if found := roleOfWord(strings.TrimSuffix(word, "s")); found != unknownRole {
		return found
	}
	for _, ending := range []string{"id", "ids", "name", "names", "path", "paths", "file", "files"} {
		if stem, found := strings.CutSuffix(word, ending); found && roleOfWord(stem) != unknownRole {
			return roleOfWord(stem)
		}
	}
	return unknownRole
}

func roleOfWord(word string) role {
	switch word {
	case "photo", "image", "img", "picture", "file", "path", "stimulus", "stimuli", "stim", "fname":
		return photoRole
	case "id", "item", "name", "key", "uuid":
		return idRole
	case "index", "idx", "row", "unnamed0", "indexlevel0", "nulldaskindex":
		return indexRole
	case "rating", "score", "meanrating", "meanscore", "mos", "stars":
		return ratingRole
	case "label", "target":
		return labelRole
	case "class", "classes", "category", "categories", "gnd":
		return classRole
	case "rater", "annotator", "judge", "observer", "reviewer", "worker", "respondent":
		return raterRole
	case "participant", "subject", "user":
		return personRole
	case "winner", "better", "preferred", "chosen", "best", "most", "choice", "selected":
		return winnerRole
	case "loser", "less", "worse", "rejected", "worst", "least":
		return loserRole
	case "rank", "ranking", "ranked", "place":
		return rankRole
	case "list", "trial", "set", "round", "group":
		return listRole
	case "trait", "attribute", "dimension", "question", "criterion", "variable":
		return traitRole
	case fingerprintColumn:
		return fingerprintRole
	case "note":
		return noteRole
	case "comment", "remark", "time", "timestamp", "date", "datetime", "ratedat", "url", "responsems", "responsetime":
		return remarkRole
	}
	return unknownRole
}

// fingerprintColumn is where rate records which photo a row is about.
const fingerprintColumn = "fingerprint"

var word = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+|\d+`)

// wordsOf splits "Input.imageURL2" into input, image, url and 2.
func wordsOf(name string) []string { return seq.Map(word.FindAllString(name, -1), strings.ToLower) }

func hasWord(name string, r role) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool { return roleOfWord(word) == r })
}

// ownWords returns the words of a name that another lacks.
func ownWords(name, other string) []string {
	return seq.Filter(wordsOf(name), func(word string) bool { return !slices.Contains(wordsOf(other), word) })
}

// areSides recognises two columns of items, such as left and right, or image_a and image_b.
func areSides(a, b string) bool {
	own, theirs := ownWords(a, b), ownWords(b, a)
	if len(own) != 1 || len(theirs) != 1 {
		return false
	}
	pair := min(own[0], theirs[0]) + " " + max(own[0], theirs[0])
	namesItem := hasWord(a, photoRole) || hasWord(a, idRole)
	return pair == "left right" && (namesItem || len(wordsOf(a)) == 1) || namesItem && len(pair) == 3
}

// isAnswer recognises a column that says which item won.
func isAnswer(name string) bool {
	answers := []string{"answer", "response", "resp", "result", "outcome", "decision", "pick", "picked", "chose", "vote", "preference", "selection", "more", "win", "wins", "won"}
	return hasWord(name, winnerRole) || hasWord(name, labelRole) || slices.ContainsFunc(wordsOf(name), func(word string) bool { return slices.Contains(answers, word) })
}

// isTarget tells whether a role is that of something to predict.
func (r role) isTarget() bool { return r == ratingRole || r == labelRole || r == classRole }

// isRankPlace recognises the columns of a ranked list: rank1, ranking[0], 2nd, third.
func isRankPlace(name string) bool {
	word := key(name)
	stem := strings.TrimRightFunc(word, unicode.IsDigit)
	ending := strings.TrimLeftFunc(word, unicode.IsDigit)
	return stem != word && roleOfWord(stem) == rankRole ||
		ending != word && slices.Contains([]string{"st", "nd", "rd", "th"}, ending) ||
		slices.Contains([]string{"first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"}, word)
}

// headerTest returns the test for a cell that names a column, given the names that the user asked for.
func headerTest(asked ...string) func(string) bool {
	return func(cell string) bool {
		if len(cell) > 80 || !strings.ContainsFunc(cell, unicode.IsLetter) {
			return false
		}
		return roleOf(cell) != unknownRole || isRankPlace(cell) ||
			slices.ContainsFunc(asked, func(name string) bool { return key(name) == key(cell) })
	}
}

// indexOfName finds a name as it is spelled, or else apart from case and punctuation.
func indexOfName(names []string, name string) int {
	if at := slices.Index(names, name); at >= 0 || key(name) == "" {
		return at
	}
	return slices.IndexFunc(names, func(other string) bool { return key(other) == key(name) })
}

// splitNames splits the value of an option that lists names.
func splitNames(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

// List gives the first few names, for a message.
func List(names []string) string { return quoted(names) }

// quoted lists the first few names for a message, with control characters escaped.
func quoted(names []string) string {
	const shown = 8
	parts := seq.Map(names[:min(len(names), shown)], func(name string) string { return fmt.Sprintf("%.80q", name) })
	if len(names) > shown {
		parts = append(parts, fmt.Sprintf("and %d more", len(names)-shown))
	}
	return strings.Join(parts, ", ")
}

// inFile makes an error name its file, once.
func inFile(path string, err error) error {
	if _, named := errors.AsType[*fs.PathError](err); named || err == nil {
		return err
	}
	return fmt.Errorf("%s: %w", path, err)
}
