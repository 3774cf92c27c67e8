package study

import (
	"fmt"
	"math"
	"strings"

	"facefold/internal/seq"
	"facefold/internal/words"
)

// procedure is the part of a methods paragraph about how one trait's answers were collected.
func (s *Study) procedure(block int, t *Trait, people []*participant, withdrawn int) string {
	sentences := []string{s.describeTask(block), s.describeDesign(block), s.describeExtras(block), s.describeBlocks()}
	sentences = append(sentences, s.describePeople(block, t, people, withdrawn)...)
	sentences = append(sentences, fmt.Sprintf("Answers and image features gave the norms of %s, and features alone "+
		"those of %d.", words.Count(t.Measured, "photo"), t.Predicted))
	if r := t.Reliability; !math.IsNaN(r) {
		sentences = append(sentences, fmt.Sprintf("Over all of them, the model expects a correlation of r = %.2f with "+
			"the values that endless raters would give (r² = %.2f).", r, r*r))
	}
	return strings.Join(seq.Filter(sentences, func(sentence string) bool { return sentence != "" }), " ")
}

func (s *Study) describeTask(block int) string {
	b := s.plan.Blocks[block]
	task := "In a web browser, participants judged " + b.Trait
	if b.Question != "" {
		task += " (“" + b.Question + "”)"
	}
	switch {
	case b.Pairs && len(s.answerOptions[block]) == 2:
		task += " by a forced choice between two photos"
	case b.Pairs:
		task += " by choosing one of two photos, or a tie"
	case b.Choices != nil:
		task += " by choosing among " + words.Quoted(texts(b.Choices))
	default:
		task += fmt.Sprintf(" on a %d-point scale from %g to %g", len(s.answerOptions[block]), b.Scale[0], b.Scale[1])
	}
	if b.Ends != nil {
		task += fmt.Sprintf(" (“%s” to “%s”)", b.Ends[0], b.Ends[1])
	}
	if b.ShowMS > 0 {
		task += fmt.Sprintf(", with each photo shown for %d ms", b.ShowMS)
	}
	return task + "."
}

func (s *Study) describeDesign(block int) string {
	b := s.plan.Blocks[block]
	shown, trials := s.dealer.reach(block)
	each, sides := words.Count(trials, "photo"), ""
	if b.Pairs {
		each, sides = words.Count(trials, "pair"), " Sides were balanced for each pair and each photo."
	}
	if s.plan.Design != Different {
		return fmt.Sprintf("Everyone saw the same %s, in a random order that was reversed for every second person.%s",
			each, sides)
	}
	const format = "Each saw %s of a set of %s, in a random order. Of those trials, up to %d were shared with " +
		"about %d other participants, and the rest were dealt where an answer was expected to lower the norms' " +
		"summed variance most.%s"
	return fmt.Sprintf(format, each, words.Count(len(shown), "photo"), commonTrials(trials), ratersOfAnchor-1, sides)
}

func (s *Study) describeExtras(block int) string {
	b := s.plan.Blocks[block]
	_, trials := s.dealer.reach(block)
	var extras []string
	add := func(count int, noun string) {
		if count > 0 {
			extras = append(extras, words.Count(count, noun))
		}
	}
	add(b.Practice, "unscored practice trial")
	add(b.Checks, "instructed-response attention check")
	add(min(b.Repeats, trials), "repeated trial")
	if extras == nil {
		return ""
	}
	last := len(extras) - 1
	list := strings.TrimPrefix(strings.Join(extras[:last], ", ")+" and "+extras[last], " and ")
	return "The block also had " + list + "."
}

func (s *Study) describeBlocks() string {
	if len(s.plan.Blocks) == 1 {
		return ""
	}
	return fmt.Sprintf("Each participant did %d of %d blocks, one for each trait, as given by a balanced Latin square.",
		s.plan.blocksEach(), len(s.plan.Blocks))
}

// describePeople accounts for everyone who was dealt the block.
func (s *Study) describePeople(block int, t *Trait, people []*participant, withdrawn int) []string {
	people = seq.Filter(people, func(p *participant) bool {
		_, isDealt := p.Seats[block]
		return isDealt
	})
	finished := seq.Count(people, func(p *participant) bool { return s.statusOf(p) == Finished })
	sentences := []string{fmt.Sprintf("Of %s who consented, %d finished.",
		words.Count(len(people), "participant"), finished)}
	if finished < len(people) {
		sentences = append(sentences, "The answers that the others gave were kept.")
	}
	if withdrawn > 0 {
		const format = "We erased the data of another %d, who withdrew or whom we removed."
		sentences = append(sentences, fmt.Sprintf(format, withdrawn))
	}
	if seq.Count(s.plan.Blocks, func(b Block) bool { return b.Checks > 0 }) > 0 {
		sentences = append(sentences, fmt.Sprintf("We excluded %d for failing more than %s.",
			seq.Count(people, s.failedTooMany), words.Count(s.plan.ChecksMayFail, "attention check")))
	}
	if !s.plan.KeepSuspects {
		sentences = append(sentences, fmt.Sprintf("A screen for random, constant or reversed answers excluded %d.",
			len(t.Summary.LeftOut)))
	}
	return sentences
}
