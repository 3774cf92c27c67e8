package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"facefold/cmd/facefold/internal/tasks"
	"facefold/internal/seq"
	"facefold/table"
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

// say is [console.Say] with a format.
func (c *console) say(format string, args ...any) { c.Say(fmt.Sprintf(format, args...)) }

// Say writes a line to stderr. Any goroutine may call it.
func (c *console) Say(line string) {
	line = inert(line)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bars != nil {
		fmt.Fprintln(c.bars, line) // appears above the bars
	} else {
		fmt.Fprintln(c.stderr, line)
	}
}

// Warn implements [tasks.Listener]. On stderr, every line is seen.
func (c *console) Warn(line string) { c.Say(line) }

// printTable writes CSV to stdout.
func (c *console) printTable(writer table.Writer, parts tasks.Parts) error {
	return writer.CSV(c.stdout, seq.Convert(parts, func(part table.Result) (table.Result, error) {
		c.clearProgress()
		return part, nil
	}))
}

// finish removes the progress bars and writes what is still held back.
func (c *console) finish() error {
	c.clearProgress()
	if held, ok := c.stdout.(*inertWriter); ok {
		return held.flush(len(held.pending))
	}
	return nil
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

const (
	quietStart   = 500 * time.Millisecond // work that ends sooner shows no progress
	linesEvery   = 10 * time.Second       // between plain lines, where stderr is no terminal
	widestBarRow = 100
)

// Progress returns a callback that shows how far a piece of work has come.
func (c *console) Progress(title string, unit tasks.Unit) func(done, total int64) {
	m := &meter{console: c, title: title, amount: humanize.Comma}
	if unit == tasks.Bytes {
		m.amount = func(count int64) string { return humanize.Bytes(uint64(count)) }
	}
	return m.update
}

// meter follows one piece of work: as a bar on a terminal, otherwise as a line now and then.
type meter struct {
	console *console
	title   string
	amount  func(int64) string

	mu       sync.Mutex
	start    progressMark // zero between pieces of work
	lastLine time.Time
	bar      *mpb.Bar
}

type progressMark struct {
	at   time.Time
	done int64
}

func (m *meter) update(done, total int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now, finished := time.Now(), done >= total
	if m.start.at.IsZero() {
		m.start = progressMark{now, done}
	}
	switch {
	case m.bar != nil:
		m.bar.SetCurrent(done)
	case now.Sub(m.start.at) < quietStart || finished && m.lastLine.IsZero():
	case isTerminal(m.console.stderr):
		m.bar = m.newBar(done, total)
	case finished || now.Sub(m.lastLine) >= linesEvery:
		m.console.say("%s: %s", m.title, m.status(m.start, done, total))
		m.lastLine = now
	}
	if finished {
		if m.bar != nil {
			m.bar.Wait()
		}
		m.start, m.lastLine, m.bar = progressMark{}, time.Time{}, nil
	}
}

func (m *meter) status(start progressMark, done, total int64) string {
	text := fmt.Sprintf("%s of %s", m.amount(done), m.amount(total))
	if start.done < done && done < total {
		left := float64(time.Since(start.at)) * float64(total-done) / float64(done-start.done)
		text += fmt.Sprintf(", %v left", time.Duration(left).Round(time.Second))
	}
	return text
}

func (m *meter) newBar(done, total int64) *mpb.Bar {
	c, start := m.console, m.start
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bars == nil {
		c.bars = mpb.New(mpb.WithOutput(c.stderr), mpb.WithWidth(widestBarRow))
	}
	status := decor.Any(func(s decor.Statistics) string { return m.status(start, s.Current, s.Total) })
	bar := c.bars.AddBar(total, mpb.BarRemoveOnComplete(), mpb.PrependDecorators(decor.Name(m.title)), mpb.AppendDecorators(status))
	bar.SetCurrent(done)
	return bar
}

// clearProgress stops drawing bars, so that results can follow on the same terminal.
func (c *console) clearProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bars != nil {
		c.bars.Shutdown()
		c.bars = nil
	}
}
