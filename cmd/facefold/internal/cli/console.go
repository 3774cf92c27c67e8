package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"facefold"

	"github.com/vbauerster/mpb/v8"
	"golang.org/x/term"
)

// console is the program's two streams: results on stdout, and messages and
// progress on stderr. Names come from other people's files, so nothing reaches
// a terminal with its escape sequences alive.
type console struct {
	stdout io.Writer

	mu     sync.Mutex // guards stderr and bars
	stderr io.Writer
	bars   *mpb.Progress // nil until a bar is drawn
}

func newConsole(stdout, stderr io.Writer) *console {
	if isTerminal(stdout) {
		stdout = &inertWriter{to: stdout}
	}
	return &console{stdout: stdout, stderr: stderr}
}

func isTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// say writes a line to stderr. Any goroutine may call it.
func (c *console) say(format string, args ...any) {
	line := inert(fmt.Sprintf(format, args...))
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bars != nil {
		fmt.Fprintln(c.bars, line) // appears above the bars
	} else {
		fmt.Fprintln(c.stderr, line)
	}
}

// sayNotice writes a notice, and the first few of its details under it.
func (c *console) sayNotice(notice facefold.Notice) {
	const shown = 5
	lines := append([]string{asFlags(notice.Text)}, notice.Details[:min(shown, len(notice.Details))]...)
	if len(notice.Details) > shown {
		lines = append(lines, fmt.Sprintf("and %d more", len(notice.Details)-shown))
	}
	c.say("%s", strings.Join(lines, "\n  "))
}

// finish removes the progress bars and writes what is still held back.
func (c *console) finish() error {
	c.clearProgress()
	if held, ok := c.stdout.(*inertWriter); ok {
		return held.flush(len(held.pending))
	}
	return nil
}

// writeJSON writes value indented, for --json and --summary.
func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// inert spells out the characters that a terminal would obey and not show.
func inert(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		char, size := utf8.DecodeRuneInString(text)
		obeyed := unicode.In(char, unicode.Cc, unicode.Bidi_Control) && char != '\n' && char != '\t'
		if obeyed || char == utf8.RuneError && size == 1 {
			out.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

// inertWriter applies [inert] to whole lines, since a write may end inside a character.
type inertWriter struct {
	to      io.Writer
	pending []byte
}

func (w *inertWriter) Write(data []byte) (int, error) {
	w.pending = append(w.pending, data...)
	return len(data), w.flush(bytes.LastIndexByte(w.pending, '\n') + 1)
}

func (w *inertWriter) flush(count int) error {
	_, err := io.WriteString(w.to, inert(string(w.pending[:count])))
	w.pending = w.pending[count:]
	return err
}
