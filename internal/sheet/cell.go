package sheet

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"

	"facefold/internal/filenames"
)

// IsGap tells whether a cell says "no value".
func IsGap(cell string) bool {
	if cell = strings.TrimSpace(cell); len(cell) > len("#n/a") {
		return false
	}
	switch strings.ToLower(cell) {
	case "", "na", "n/a", "#n/a", "<na>", "nan", "null":
		return true
	}
	return false
}

// IsGapInText is [IsGap] for a cell among names or classes. No program writes a gap as Nan or Na, and people have
// those names.
func IsGapInText(cell string) bool { return IsGap(cell) && !isNameLikeGap(cell) }

func isNameLikeGap(cell string) bool {
	cell = strings.TrimSpace(cell)
	return cell == "Nan" || cell == "Na"
}

// IsDigits tells whether text is one or more digits and nothing else.
func IsDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func isPhoto(cell string) bool { return filenames.PhotoExtension(strings.TrimSpace(cell)) != "" }

// Number returns the finite number in a cell, or NaN for a gap. It is not ok
// for anything else, nor for a mark that may be decimal or may group thousands.
func (s *Sheet) Number(cell string) (value float64, ok bool) {
	if !s.decimalComma {
		if value, ok = plainNumber(cell); ok {
			return value, true
		}
	}
	cell = strings.TrimSpace(cell)
	if IsGap(cell) || cell == "-" || cell == "." || cell == "?" || cell == "None" {
		return math.NaN(), true
	}
	foreignMark := ","
	if s.decimalComma {
		foreignMark = "."
	}
	if groupsThousands(cell, foreignMark) {
		return 0, false
	}
	if utf8.RuneCountInString(cell) < len(cell) { // narrowing is slow, and every name comes here
		cell = strings.Replace(width.Narrow.String(cell), "−", "-", 1)
	}
	return plainNumber(strings.Replace(cell, ",", ".", 1))
}

// shortDecimal reads up to 15 digits with a point, which most features are, in
// half of strconv's time. One division of two exact numbers rounds correctly.
func shortDecimal(cell string) (float64, bool) {
	if cell == "" || len(cell) > 15 {
		return 0, false
	}
	start := 0
	if cell[0] == '-' {
		start = 1
	}
	digits, at := int64(0), start
	for ; at < len(cell) && cell[at]-'0' <= 9; at++ {
		digits = digits*10 + int64(cell[at]-'0')
	}
	if at == start || at < len(cell) && cell[at] != '.' {
		return 0, false
	}
	fraction, overflow := cell[min(at+1, len(cell)):], 0
	for _, digit := range []byte(fraction) {
		digits, overflow = digits*10+int64(digit-'0'), overflow|(9-int(digit-'0'))
	}
	return float64(digits) / math.Pow10(len(fraction)) * float64(1-2*start), overflow >= 0
}

func plainNumber(cell string) (float64, bool) {
	if value, ok := shortDecimal(cell); ok {
		return value, true
	}
	// The ends rule out most words, "inf" among them, without the cost of an error.
	if cell == "" || cell[0] > '9' || cell[len(cell)-1] > '9' || strings.IndexByte(cell, '_') >= 0 {
		return 0, false
	}
	value, err := strconv.ParseFloat(cell, 64)
	return value, err == nil
}

// groupsThousands tells whether cell has the form of 1,234 for the given mark.
func groupsThousands(cell, mark string) bool {
	whole, rest, _ := strings.Cut(strings.TrimLeft(cell, "+-−"), mark)
	return len(rest) == 3 && len(whole) <= 3 && IsDigits(whole) && IsDigits(rest) && whole[0] != '0'
}

// usesDecimalComma lets the cells that can be read only one way vote. Semicolons
// between cells settle a draw, since they come from the same locales.
func usesDecimalComma(rows []Row, separator byte) bool {
	votes, anyComma := 0, false
	for _, row := range rows {
		for _, cell := range row.Cells[:min(len(row.Cells), 256)] {
			cell = strings.TrimSpace(cell)
			if _, ok := plainNumber(strings.Replace(cell, ",", ".", 1)); !ok {
				continue
			}
			if strings.Contains(cell, ",") {
				anyComma = true
				if !groupsThousands(cell, ",") {
					votes++
				}
			} else if strings.Contains(cell, ".") && !groupsThousands(cell, ".") {
				votes--
			}
		}
	}
	return votes > 0 || votes == 0 && anyComma && separator == ';'
}

// Profile counts the kinds of cell in a column. Gaps are not counted.
type Profile struct {
	Filled, Numbers, Whole, Photos int
	Numerals                       int // cells that start with a digit, numbers or not
}

// Profile describes one column of the rows.
func (s *Sheet) Profile(rows []Row, column int) (p Profile) {
	names := 0
	for _, row := range rows {
		cell := row.Cell(column)
		value, ok := s.Number(cell)
		if math.IsNaN(value) {
			if isNameLikeGap(cell) {
				names++
			}
			continue
		}
		p.Filled++
		switch {
		case ok:
			p.Numbers++
			if value == math.Trunc(value) {
				p.Whole++
			}
		case isPhoto(cell):
			p.Photos++
		}
		if IsDigits(cell[:1]) {
			p.Numerals++
		}
	}
	if p.Numbers == 0 {
		p.Filled += names
	}
	return p
}

// IsNumeric tells whether the column is meant to hold numbers, typos aside.
func (p Profile) IsNumeric() bool { return p.Filled > 0 && 2*p.Numbers >= p.Filled }

// IsText tells whether the column holds mostly something other than numbers.
func (p Profile) IsText() bool { return 2*p.Numbers < p.Filled }

// IsWhole tells whether the column holds whole numbers only.
func (p Profile) IsWhole() bool { return p.Filled > 0 && p.Whole == p.Filled }

// IsPhotos tells whether the column holds mostly the names of photos.
func (p Profile) IsPhotos() bool { return p.Filled > 0 && 2*p.Photos >= p.Filled }

// isFormula tells whether a spreadsheet would run the text, once any
// apostrophes before it are gone. Such text is written with one more apostrophe.
func isFormula(text string) bool {
	text = strings.TrimLeft(text, "' ")
	if text == "" || strings.IndexByte("=+-@\t\r", text[0]) < 0 {
		return false
	}
	_, isNumber := plainNumber(text)
	return !isNumber
}

// AppendNumber appends the shortest text that reads back as value, and nothing for NaN.
func AppendNumber(dst []byte, value float64, bits int) []byte {
	size := math.Abs(value)
	switch {
	case math.IsNaN(value):
		return dst
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.AppendFloat(dst, value, 'e', -1, bits)
	}
	return strconv.AppendFloat(dst, value, 'f', -1, bits)
}

// FormatNumber is [AppendNumber] for one float64.
func FormatNumber(value float64) string { return string(AppendNumber(nil, value, 64)) }
