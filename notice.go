package facefold

import (
	"fmt"

	"facefold/internal/words"
)

// Notice tells what was decided or left out, with a list if there is one.
type Notice struct {
	Text    string
	Details []string
}

func (o Options) say(format string, args ...any) {
	if o.Notify != nil {
		o.Notify(Notice{Text: fmt.Sprintf(format, args...)})
	}
}

// notify says nothing if there are no details.
func (o Options) notify(details []string, format string, args ...any) {
	if o.Notify != nil && len(details) > 0 {
		o.Notify(Notice{fmt.Sprintf(format, args...), details})
	}
}

// unusable lists the items that have no features, each with the reason.
func (c *Collection) unusable() (problems []string) {
	for item, row := range c.Rows {
		if row < 0 {
			problems = append(problems, c.IDs[item]+": "+c.Notes[item])
		}
	}
	return problems
}

// noticed passes the batches on, and at their end reports the items that have no features.
func (o Options) noticed(all batches) batches {
	return func(yield func(*Collection, error) bool) {
		var problems []string
		for batch, err := range all {
			if !yield(batch, err) || err != nil {
				return
			}
			problems = append(problems, batch.unusable()...)
		}
		o.notify(problems, "No features for %s:", words.Count(len(problems), "item"))
	}
}
