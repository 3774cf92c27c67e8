package cli

import (
	"fmt"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

const (
	quietStart   = 500 * time.Millisecond // work that ends sooner shows no progress
	linesEvery   = 10 * time.Second       // between plain lines, where stderr is no terminal
	widestBarRow = 100
)

// progress returns a callback that shows how far a count of things has come.
func (c *console) progress(title string) func(done, total int64) {
	return (&meter{console: c, title: title, amount: humanize.Comma}).update
}

// byteProgress is [console.progress] for a count of bytes.
func (c *console) byteProgress(title string) func(done, total int64) {
	amount := func(count int64) string { return humanize.Bytes(uint64(count)) }
	return (&meter{console: c, title: title, amount: amount}).update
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
