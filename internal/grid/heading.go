package grid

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

// Role is what the name of a column or an array says about its content.
type Role int

// The roles.
const (
	Unknown Role = iota
	Photo        // names the item, and outranks ID
	ID
	Index // numbers the rows; names the item only if nothing else does
	Rating
	Label // the thing to predict, as a score or a class
	Class
	Rater
	Person // a rater if items repeat, else perhaps the person shown
	Winner
	Loser
	Rank
	List
	Trait
	Fingerprint
	Note
	Remark // never a rating
)

// Key reduces a name to its lower-case letters and digits.
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// RoleOf goes by the whole name, apart from a plural or an ending such as "id".
func RoleOf(name string) Role {
	word := Key(name)
	if strings.HasSuffix(word, FingerprintColumn) {
		return Fingerprint
	}
	if found := RoleOfWord(word); found != Unknown {
		return found
	}
	if found := RoleOfWord(strings.TrimSuffix(word, "s")); found != Unknown {
		return found
	}
	for _, ending := range []string{"id", "ids", "name", "names", "path", "paths", "file", "files"} {
		if stem, found := strings.CutSuffix(word, ending); found && RoleOfWord(stem) != Unknown {
			return RoleOfWord(stem)
		}
	}
	return Unknown
}

// RoleOfWord takes a word in lower case.
func RoleOfWord(word string) Role {
	switch word {
	case "photo", "image", "img", "picture", "file", "path", "stimulus", "stimuli", "stim", "fname":
		return Photo
	case "id", "item", "name", "key", "uuid":
		return ID
	case "index", "idx", "row", "unnamed0", "indexlevel0", "nulldaskindex":
		return Index
	case "rating", "score", "meanrating", "meanscore", "mos", "stars":
		return Rating
	case "label", "target":
		return Label
	case "class", "classes", "category", "categories", "gnd", "cls":
		return Class
	case "rater", "annotator", "judge", "observer", "reviewer", "worker", "respondent":
		return Rater
	case "participant", "subject", "user", "subj", "pid", "prolificpid", "ppt":
		return Person
	case "winner", "better", "preferred", "chosen", "best", "most", "choice", "selected":
		return Winner
	case "loser", "less", "worse", "rejected", "worst", "least":
		return Loser
	case "rank", "ranking", "ranked", "place":
		return Rank
	case "list", "trial", "set", "round", "group":
		return List
	case "trait", "attribute", "dimension", "question", "criterion", "variable":
		return Trait
	case "fingerprints":
		return Fingerprint
	case "note":
		return Note
	case "comment", "remark", "time", "timestamp", "date", "datetime", "ratedat", "createdat", "updatedat", "url",
		"responsems", "responsetime", "reactiontime", "rt", "latency", "duration":
		return Remark
	}
	return Unknown
}

// FingerprintColumn is where rate records which photo a row is about.
const FingerprintColumn = "fingerprint"

var word = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+|\d+`)

// WordsOf splits "Input.imageURL2" into input, image, url and 2.
func WordsOf(name string) []string { return seq.Map(word.FindAllString(name, -1), strings.ToLower) }

// HasWord tells whether any word of a name has the role.
func HasWord(name string, r Role) bool {
	return slices.ContainsFunc(WordsOf(name), func(word string) bool { return RoleOfWord(word) == r })
}

// IsTarget tells whether a role is that of something to predict.
func (r Role) IsTarget() bool { return r == Rating || r == Label || r == Class }

// IsRankPlace recognises the columns of a ranked list: rank1, ranking[0], 2nd, third.
func IsRankPlace(name string) bool {
	word := Key(name)
	stem := strings.TrimRightFunc(word, unicode.IsDigit)
	ending := strings.TrimLeftFunc(word, unicode.IsDigit)
	return stem != word && RoleOfWord(stem) == Rank ||
		ending != word && slices.Contains([]string{"st", "nd", "rd", "th"}, ending) ||
		slices.Contains(strings.Fields("first second third fourth fifth sixth seventh eighth ninth tenth"), word)
}

// HeaderTest returns the test for a cell that names a column, given the names that the user asked for.
func HeaderTest(asked ...string) func(string) bool {
	return func(cell string) bool {
		if len(cell) > 80 || !strings.ContainsFunc(cell, unicode.IsLetter) {
			return false
		}
		return RoleOf(cell) != Unknown || IsRankPlace(cell) ||
			slices.ContainsFunc(asked, func(name string) bool { return Key(name) == Key(cell) })
	}
}

// IndexOfName finds a name as it is spelled, or else apart from case and punctuation.
func IndexOfName(names []string, name string) int {
	if at := slices.Index(names, name); at >= 0 || Key(name) == "" {
		return at
	}
	return slices.IndexFunc(names, func(other string) bool { return Key(other) == Key(name) })
}

// SplitNames splits the value of an option that lists names.
func SplitNames(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

// InFile makes an error name its file, once.
func InFile(path string, err error) error {
	if _, named := errors.AsType[*fs.PathError](err); named || err == nil {
		return err
	}
	return fmt.Errorf("%s: %w", path, err)
}
