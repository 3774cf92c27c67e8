package sheet

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"facefold/internal/seq"
)

// split cuts a record into cells, quotes and padding included. Unlike
// encoding/csv it takes padding around quotes and a quote inside a bare cell,
// yet still notices a quote that is never closed. A space as separator stands
// for any run of blanks.
func split(record string, separator byte) (cells []string, closed bool) {
	if separator == ' ' {
		return splitAtBlanks(record), true
	}
	cells = make([]string, 0, strings.Count(record, string(separator))+1)
	for afterQuote := -1; ; {
		if afterQuote < 0 || len(record) <= afterQuote {
			at := strings.IndexByte(record, '"')
			if at < 0 {
				return appendBare(cells, record, separator), true
			}
			afterQuote = len(record) - at - 1
		}
		quoted := quotedLength(record)
		if quoted < 0 {
			return nil, false
		}
		cell, rest, more := record, "", false
		if end := strings.IndexByte(record[quoted:], separator); end >= 0 {
			cell, rest, more = record[:quoted+end], record[quoted+end+1:], true
		}
		if quoted > 0 && strings.ContainsAny(cell, "\r\n") && strings.TrimSpace(cell[quoted:]) != "" {
			return nil, false // two stray quotes, on different lines
		}
		if cells, record = append(cells, cell), rest; !more {
			return cells, true
		}
	}
}

// appendBare splits text that has no quotes. It finds the separators among
// eight bytes at once, since a table of features is little else.
func appendBare(cells []string, text string, separator byte) []string {
	const ones, low = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	start, at := 0, 0
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64([]byte(text[at:at+8])) ^ ones*uint64(separator)
		for found := ^(word&low + low | word | low); found != 0; found &= found - 1 {
			end := at + bits.TrailingZeros64(found)/8
			cells, start = append(cells, text[start:end]), end+1
		}
	}
	for ; at < len(text); at++ {
		if text[at] == separator {
			cells, start = append(cells, text[start:at]), at+1
		}
	}
	return append(cells, text[start:])
}

// quotedLength returns where the quoted text that starts a cell ends: 0 if
// there is none, -1 if it is not closed.
func quotedLength(text string) int {
	rest, found := strings.CutPrefix(strings.TrimLeft(text, " "), `"`)
	if !found {
		return 0
	}
	for found {
		if _, rest, found = strings.Cut(rest, `"`); !found {
			return -1
		}
		rest, found = strings.CutPrefix(rest, `"`)
	}
	return len(text) - len(rest)
}

// splitAtBlanks keeps the name of a photo in one piece if it starts the line, or ends it after values.
func splitAtBlanks(line string) (cells []string) {
	if comment, found := strings.CutPrefix(line, "# "); found {
		if cells = strings.Fields(comment); len(cells) > 0 {
			cells[0] = "# " + cells[0]
		}
		return cells
	}
	line = strings.TrimSpace(line)
	rest, anyQuote := line, strings.Contains(line, `"`)
	for named := false; rest != "" && len(cells) <= MaxColumns; {
		end := 0
		if anyQuote {
			end = max(quotedLength(rest), 0)
		}
		for end < len(rest) && rest[end] != ' ' && rest[end] != '\t' {
			end++
		}
		cells = append(cells, rest[:end])
		if !named && !anyQuote && rest[end-1] > '9' && isPhoto(rest[:end]) {
			named = true
			values := 0
			for end == len(rest) && isValue(cells[values]) {
				line, values = strings.TrimLeft(line[len(cells[values]):], " \t"), values+1
			}
			cells = append(cells[:values], line[:len(line)-len(rest)+end])
		}
		rest = strings.TrimLeft(rest[end:], " \t")
	}
	return cells
}

// isValue tells a rating that comes before a name from the first word of one, as in "2024 beach.jpg".
func isValue(cell string) bool {
	_, isNumber := plainNumber(strings.Replace(cell, ",", ".", 1))
	return isNumber && (len(cell) <= 2 && cell[0] != '0' || !IsDigits(cell))
}

// isPlain tells whether a byte at the end of a cell leaves [unquote] nothing to do.
func isPlain(c byte) bool { return c-'(' < 0x80-'(' }

// unquote returns the text that a cell stands for.
func unquote(raw string) string {
	cell := strings.TrimSpace(raw)
	if len(cell) >= 2 && cell[0] == '"' && quotedLength(cell) == len(cell) {
		cell = strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`)
	}
	return Unguard(cell)
}

// Guard puts an apostrophe before text that a spreadsheet would run.
func Guard(text string) string {
	if isFormula(text) {
		return "'" + text
	}
	return text
}

// Unguard undoes [Guard].
func Unguard(cell string) string {
	if strings.HasPrefix(cell, "'") && isFormula(cell) {
		return cell[1:]
	}
	return cell
}

// appendQuoted appends a cell that [unquote] reads back as text, and that a
// spreadsheet does not run, whichever separator it assumes.
func appendQuoted(dst []byte, text string, separator byte) []byte {
	text = Guard(text)
	plain := strings.TrimSpace(text) == text && !strings.HasPrefix(text, "```")
	for i := 0; plain && i < len(text); i++ {
		c := text[i]
		plain = c >= ' ' && c != separator && c != '"' && c != ',' && c != ';' && c != '|'
	}
	if plain {
		return append(dst, text...)
	}
	return append(append(append(dst, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

// findSeparator picks the character that splits most of the first lines.
func findSeparator(head string, format Format) byte {
	if hint, found := strings.CutPrefix(head, "sep="); found && hint != "" && strings.Contains(",;|\t", hint[:1]) {
		return hint[0]
	}
	var sample []string
	for line := range strings.FieldsFuncSeq(withoutQuoted(head), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "# ") {
			if sample = append(sample, line); len(sample) == sampleRows {
				break
			}
		}
	}
	best, bestLines := format.separator(), 0
	for _, separator := range []byte("\t;,|") {
		if n := len(seq.Filter(sample, func(line string) bool { return separates(line, separator) })); n > bestLines {
			best, bestLines = separator, n
		}
	}
	switch {
	case 2*bestLines > len(sample):
		return best
	case len(sample) > 1 && !slices.ContainsFunc(sample, func(line string) bool { return strings.Count(line, "=") != strings.Count(sample[0], "=") }) &&
		strings.Contains(sample[0], "=") && !strings.ContainsAny(sample[0], "/?."):
		return '='
	case 2*len(seq.Filter(sample, func(line string) bool { return blanksSeparate(line, format) })) >= len(sample) && len(sample) > 0:
		return ' '
	case format == Text && bestLines > 0 && !separates(sample[0], best):
		return '\t' // a list of names, a few of which contain a comma
	case format == CSV && bestLines > 0 && !separates(sample[0], best):
		return ','
	}
	return best
}

// withoutQuoted replaces each quoted cell with a letter.
func withoutQuoted(text string) string {
	var out strings.Builder
	for {
		at := strings.IndexByte(text, '"')
		if at < 0 {
			return out.String() + text
		}
		length := 1
		if at == 0 || strings.IndexByte(",;|\t\r\n ", text[at-1]) >= 0 {
			length = max(quotedLength(text[at:]), 1)
		}
		out.WriteString(text[:at] + "q")
		text = text[at+length:]
	}
}

// separates discounts commas that can all be decimal marks, as in "a.jpg;3,5".
func separates(line string, separator byte) bool {
	if strings.IndexByte(line, separator) < 0 {
		return false
	}
	cells := strings.FieldsFunc(line, func(r rune) bool { return r == ';' || r == '\t' || r == ' ' })
	return separator != ',' || len(cells) < 2 || slices.ContainsFunc(cells, func(cell string) bool {
		whole, fraction, found := strings.Cut(cell, ",")
		_, isNumber := plainNumber(whole + "." + fraction)
		return found && (!isNumber || whole == "" || fraction == "")
	})
}

// blanksSeparate tells a row of cells from a name that contains spaces.
func blanksSeparate(line string, format Format) bool {
	cells := splitAtBlanks(line)
	if len(cells) < 2 {
		return false
	}
	_, endsInNumber := plainNumber(strings.Replace(cells[len(cells)-1], ",", ".", 1))
	return endsInNumber || isPhoto(cells[0]) || isValue(cells[0]) || format == Text && IsDigits(cells[0])
}
