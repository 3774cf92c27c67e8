package ratings

import (
	"fmt"
	"slices"
	"strings"

	"facefold/internal/seq"
)

// history is the journal's entries for one column, by topic, the latest last.
type history struct {
	byTopic map[topic][]entry
	topics  []topic // in the order of their first entries
}

// newHistory leaves out the entries whose items are not there.
func newHistory(entries []entry, column string, items *Matcher) (*history, error) {
	entries = seq.Filter(entries, func(e entry) bool { return strings.EqualFold(e.Column, column) })
	var rows References
	for _, e := range entries {
		fingerprints := append(slices.Clip(e.Fingerprints), "", "")
		last := len(e.IDs) - 1
		rows.Names = append(rows.Names, e.IDs[0], e.IDs[last])
		rows.Fingerprints = append(rows.Fingerprints, fingerprints[0], fingerprints[min(last, 1)])
	}
	places, err := items.Follow(rows)
	if err != nil {
		return nil, err
	}
	h := &history{byTopic: map[topic][]entry{}}
	for k, e := range entries {
		if subject := Subject(places[2*k:]); min(subject[0], subject[1]) >= 0 {
			h.add(topicOf(subject, e.Rater), e)
		}
	}
	return h, nil
}

func (h *history) add(t topic, e entry) {
	if h.byTopic[t] == nil {
		h.topics = append(h.topics, t)
	}
	h.byTopic[t] = append(h.byTopic[t], e)
}

// dropped returns the change that brings back a topic's confirmed answers, if the file has only some of them or has
// gone back to what it held before. Anything else is a person's edit, which stands.
func (h *history) dropped(t topic, held []string) (c Change, isDropped bool) {
	entries, last := h.byTopic[t], h.last(t)
	isOlder := slices.ContainsFunc(entries, func(e entry) bool { return areSame(e.Before, held) })
	isPart := len(without(held, last.After)) == 0
	c = Change{Subject: t.Subject, From: without(held, last.After), To: without(last.After, held), rater: last.Rater}
	c.Trial = last.Trial
	return c, (isOlder || isPart) && !areSame(held, last.After)
}

// blind returns the answers that were given about a topic before a correction made them one, or else those held.
func (h *history) blind(t topic, held []string) []string {
	for _, e := range slices.Backward(h.byTopic[t]) {
		switch {
		case len(held) != 1 || !e.IsCorrection:
			return held
		case len(e.Before) > 1:
			return e.Before
		}
	}
	return held
}

// checkQuestion refuses a question unlike that of the answers which the file still holds.
func (h *history) checkQuestion(q Question, held func(topic) []string) error {
	for _, t := range h.topics {
		if last := h.last(t); len(last.After) > 0 && len(held(t)) > 0 {
			if err := last.checkQuestion(q); err != nil {
				return err
			}
		}
	}
	return nil
}

const useAnotherColumn = "or give the new answers a column of their own with Layout.Values NAME"

// checkQuestion refuses a question unlike the entry's.
func (e entry) checkQuestion(q Question) error {
	if e.Scale != nil && q.Scale != nil && !slices.Equal(e.Scale, q.Scale) {
		const format = "the column %[1]q was rated on the scale %[2]v,%[3]v: pass Settings.Scale %[2]v,%[3]v, %[4]s"
		return fmt.Errorf(format, e.Column, e.Scale[0], e.Scale[len(e.Scale)-1], useAnotherColumn)
	}
	if !MayBeSameQuestion(e.Text, q.Text) {
		return fmt.Errorf("the column %q answers the question %q: ask that, %s", e.Column, e.Text, useAnotherColumn)
	}
	return nil
}

// MayBeSameQuestion tells whether two texts have the same words, or one is not given.
func MayBeSameQuestion(a, b string) bool {
	return a == "" || b == "" || slices.Equal(parts(strings.ToLower(a)), parts(strings.ToLower(b)))
}

func (h *history) last(t topic) entry { return h.byTopic[t][len(h.byTopic[t])-1] }
