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

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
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

// sayList writes a heading and the first few lines under it, or nothing if there are none.
func (c *console) sayList(heading string, lines []string) {
	const shown = 5
	if len(lines) == 0 {
		return
	}
	text := heading + "\n  " + strings.Join(lines[:min(shown, len(lines))], "\n  ")
	if len(lines) > shown {
		text += fmt.Sprintf("\n  and %d more", len(lines)-shown)
	}
	c.say("%s", text)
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

// plural writes a count and its noun: "1 photo", "5,500 photos".
func plural(count int, noun string) string {
	return humanize.Comma(int64(count)) + " " + english.PluralWord(count, noun, noun+"s")
}
