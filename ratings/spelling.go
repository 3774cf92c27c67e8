package ratings

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"facefold/internal/filenames"
	"facefold/internal/sheet"
)

// spelling is a name in lower case, in the parts that a way of matching may ignore.
type spelling struct {
	folder    string // empty, or ending in a slash
	stem      string
	extension string // empty for a raw file or a sidecar, which stands for its twin
	absolute  bool
}

var absolutePath = regexp.MustCompile(`^([/\\~]|[A-Za-z][A-Za-z0-9]*:[/\\])`)

// tidy undoes what systems and browsers do to a path, apart from its letter case.
func tidy(name string) string {
	name = strings.TrimSpace(sheet.ValidText(name))
	if strings.Contains(name, "://") {
		if address, err := url.Parse(name); err == nil {
			name = address.Host + address.Path
		}
	}
	name = strings.ReplaceAll(strings.ReplaceAll(name, `\`, "/"), "\u00a0", " ")
	return strings.TrimLeft(path.Clean(norm.NFC.String(name)), "/")
}

func spell(name string) spelling {
	folder, base := path.Split(strings.TrimSuffix(strings.ToLower(tidy(name)), ".xmp"))
	s := spelling{folder: folder, extension: filenames.PhotoExtension(base), absolute: absolutePath.MatchString(strings.TrimSpace(name))}
	if s.stem = strings.TrimSuffix(base, s.extension); filenames.IsRaw(base) {
		s.stem = strings.TrimSuffix(base, path.Ext(base))
	}
	return s
}

// unpadded undoes what a spreadsheet or a data frame does to a name that is a number.
func unpadded(stem string) string {
	if number := strings.TrimSuffix(stem, ".0"); sheet.IsDigits(number) {
		return "0" + strings.TrimLeft(number, "0")
	}
	return stem
}

// parts splits a stem at its punctuation. R writes an X before a column's name that starts with a digit.
func parts(stem string) []string {
	if len(stem) > 1 && stem[0] == 'x' && sheet.IsDigits(stem[1:2]) {
		stem = stem[1:]
	}
	return strings.FieldsFunc(stem, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// squeezed drops a stem's blanks and punctuation, but keeps 1_1 apart from 11.
func squeezed(stem string) string {
	pieces := strings.FieldsFunc(stem, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for k := 1; k < len(pieces); k++ {
		if before := pieces[k-1]; sheet.IsDigits(before[len(before)-1:]) && sheet.IsDigits(pieces[k][:1]) {
			pieces[k] = " " + pieces[k]
		}
	}
	return cmp.Or(strings.Join(pieces, ""), stem)
}

var digits = regexp.MustCompile(`\d+`)

// naturalKey sorts as a file manager does: by the value of a number, and in any letter case.
func naturalKey(name string) string {
	padded := func(number string) string { return fmt.Sprintf("%030s", number) }
	return digits.ReplaceAllStringFunc(strings.ToLower(name), padded)
}

// runs visits each run of consecutive parts.
func runs(parts []string, visit func(run string)) {
	const mostParts = 16
	parts = parts[:min(len(parts), mostParts)]
	for from := range parts {
		for to := from + 1; to <= len(parts); to++ {
			visit(strings.Join(parts[from:to], " "))
		}
	}
}

// commonPrefix returns what all the stems start with, up to a number.
func commonPrefix(names []spelling) string {
	prefix := names[0].stem
	for _, name := range names {
		for !strings.HasPrefix(name.stem, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
	}
	return strings.TrimRight(prefix, "0123456789")
}

// leading returns the folders that whole has before those of end, if it ends with them.
func leading(whole, end string) (string, bool) {
	rest, found := strings.CutSuffix(whole, end)
	return rest, found && (rest == "" || strings.HasSuffix(rest, "/"))
}
