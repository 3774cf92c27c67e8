package workspace

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"facefold/encoder"
	"facefold/library"
)

// Activity is one piece of work that is under way.
type Activity struct {
	Title       string
	Done, Total int64
	// InBytes is set for a download. Other work counts photos.
	InBytes bool
	// Left is 0 until there is a rate to go by.
	Left time.Duration

	firstDone int64
	firstAt   time.Time
}

// progress lists the activities, in the order in which they began.
type progress struct {
	mutex      sync.Mutex
	activities []*Activity
}

// report gives a library's embedding a title.
func (p *progress) report(title string, warn func(string)) encoder.Options {
	return encoder.Options{
		Progress: p.meter(title, false),
		Looking:  p.meter("Comparing photos", false),
		Download: func(name string, done, total int64) { p.meter("Downloading "+name, true)(done, total) },
		Warn:     warn,
	}
}

// meter returns what hears how far the activity with that title has come.
func (p *progress) meter(title string, inBytes bool) func(done, total int64) {
	const enoughForARate = 2 * time.Second
	return func(done, total int64) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		at := slices.IndexFunc(p.activities, func(a *Activity) bool { return a.Title == title })
		if at < 0 {
			at = len(p.activities)
			p.activities = append(p.activities, &Activity{Title: title, InBytes: inBytes})
		}
		a := p.activities[at]
		// The rate counts from the first step, since the wait for that may have been a download.
		if a.Total != total || done < a.Done || a.firstAt.IsZero() {
			a.firstDone, a.firstAt, a.Left = done, time.Time{}, 0
			if a.Total == total {
				a.firstAt = time.Now()
			}
		} else if spent := time.Since(a.firstAt); spent > enoughForARate && done > a.firstDone {
			a.Left = time.Duration(float64(spent) * float64(total-done) / float64(done-a.firstDone))
		}
		a.Done, a.Total = done, total
		if done >= total {
			p.activities = slices.Delete(p.activities, at, at+1)
		}
	}
}

// clear is for work that has ended short of its total. Any that goes on will be heard of again.
func (p *progress) clear() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.activities = nil
}

func (p *progress) list() (all []Activity) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, a := range p.activities {
		all = append(all, *a)
	}
	return all
}

// notes keeps the notices that tell of trouble, and passes every notice on once.
type notes struct {
	notify library.Notifier

	mutex sync.Mutex
	seen  map[string]bool
	kept  []library.Notice
}

func (n *notes) warn(message string) { n.keep(library.Notice{Text: message}, true) }

func (n *notes) add(notice library.Notice) {
	n.keep(notice, len(notice.Details) > 0 && !notice.Intended)
}

func (n *notes) keep(notice library.Notice, isTrouble bool) {
	const mostKept, mostDetails = 20, 20
	n.mutex.Lock()
	defer n.mutex.Unlock()
	name := fmt.Sprint(notice.Text, cmp.Or(notice.Details...))
	if n.notify != nil && !n.seen[name] {
		n.notify(notice)
	}
	if n.seen == nil {
		n.seen = map[string]bool{}
	}
	n.seen[name] = true
	isSame := func(other library.Notice) bool { return other.Text == notice.Text }
	if isTrouble && len(n.kept) < mostKept && !slices.ContainsFunc(n.kept, isSame) {
		notice.Details = notice.Details[:min(len(notice.Details), mostDetails)]
		n.kept = append(n.kept, notice)
	}
}

// forget drops the kept notices, which the next edition gives again if they still hold.
func (n *notes) forget() {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.kept = nil
}

func (n *notes) list() []library.Notice {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return slices.Clone(n.kept)
}
