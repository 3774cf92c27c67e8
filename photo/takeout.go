package photo

import (
	"path/filepath"
	"regexp"
	"strings"

	"facefold/internal/filenames"
)

// Google Takeout describes a.jpg in a.jpg.json or in a.jpg.supplemental-metadata.json. It cuts what comes before
// ".json" to takeoutLength characters, and puts the number of a(1).jpg after the cut: a.jpg.supplemental-me(1).json.
// An edited photo, a-edited.jpg, shares the file of its original.
const (
	takeoutSuffix = ".supplemental-metadata"
	takeoutLength = 46
)

var (
	takeoutNumber = regexp.MustCompile(`\(\d+\)$`)
	takeoutEdit   = regexp.MustCompile(`-(edited|bearbeitet|bewerkt|editado|edytowane|modifié|modificato)$`)
)

// takeoutIndex holds the names of a folder's JSON files, by the file that each describes.
type takeoutIndex map[takeoutKey][]string

type takeoutKey struct{ title, number string }

func (index takeoutIndex) add(name string) {
	title, number := cutNumber(filenames.Stem(filenames.Key(name)))
	titles := []string{title}
	if suffix := filepath.Ext(title); suffix != "" && strings.HasPrefix(takeoutSuffix, suffix) {
		titles = append(titles, filenames.Stem(title))
	}
	for _, title := range titles {
		key := takeoutKey{title, number}
		index[key] = append(index[key], name)
	}
}

// of returns the JSON files that describe a photo or a video. A name may come twice.
func (index takeoutIndex) of(name string) (found []string) {
	if len(index) == 0 {
		return nil
	}
	name = filenames.Key(name)
	stem, number := cutNumber(filenames.Stem(name))
	original := takeoutEdit.ReplaceAllString(stem, "")
	extension := filepath.Ext(name)
	keys := []takeoutKey{{name, ""}, {stem + extension, number}, {original + extension, number}, {stem, number}}
	for _, key := range keys {
		found = append(found, index[key]...)
		if letters := []rune(key.title); len(letters) > takeoutLength {
			found = append(found, index[takeoutKey{string(letters[:takeoutLength]), key.number}]...)
		}
	}
	return found
}

// cutNumber splits "a(1)" into "a" and "(1)".
func cutNumber(text string) (rest, number string) {
	number = takeoutNumber.FindString(text)
	return strings.TrimSuffix(text, number), number
}
