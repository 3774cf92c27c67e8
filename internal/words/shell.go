package words

import (
	"regexp"
	"runtime"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\pL\pN_./:=+-]+$`)

// ForShell quotes a word for a POSIX shell, or on Windows for PowerShell, if it needs that to stay one word of text.
func ForShell(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	quote := strings.NewReplacer(`'`, `'\''`)
	if runtime.GOOS == "windows" { // PowerShell also takes the curly ones for quotes
		quote = strings.NewReplacer(`'`, `''`, "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛")
	}
	return "'" + quote.Replace(word) + "'"
}
