package study

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"facefold/internal/seq"
)

// The limits of a plan.
const (
	mostParticipants = 5000
	mostTrials       = 5000 // for one person
	mostBlocks       = 50
	mostAsks         = 30
	longestPause     = 60_000 // in milliseconds
)

// Plan says what a study asks, and of how many people. Its longer texts are Markdown.
type Plan struct {
	Title        string `toml:"title"`
	Language     string `toml:"language"`
	Consent      string `toml:"consent"`
	Instructions string `toml:"instructions"`
	Thanks       string `toml:"thanks"`
	// Words replaces the page's own phrases, by their names.
	Words map[string]string `toml:"words"`

	CompletionCode Label `toml:"completion_code"`
	// CompletionURL may have {id} for the participant's.
	CompletionURL string `toml:"completion_url"`
	// IDParameter is the part of a link's query that holds the id.
	IDParameter string `toml:"id_parameter"`

	// Participants is the number of places. One is free again after AbandonMinutes without an answer.
	Participants   int     `toml:"participants"`
	AbandonMinutes float64 `toml:"abandon_minutes"`
	// ChecksMayFail is how many failed attention checks are forgiven.
	ChecksMayFail int  `toml:"checks_may_fail"`
	KeepSuspects  bool `toml:"keep_suspects"`
	// LeaveOut names photos that are not to be shown.
	LeaveOut []string `toml:"leave_out"`

	Protocol
}

// Protocol is the part of a plan that must be the same for all participants.
type Protocol struct {
	Design Design `toml:"design" json:"design"`
	// BlocksEach, unless 0, gives each person only so many of the blocks.
	BlocksEach int `toml:"blocks_each" json:"blocks_each,omitzero"`
	// GapMS is the length of the blank between trials.
	GapMS  int     `toml:"gap_ms" json:"gap_ms"`
	Asks   []Ask   `toml:"ask" json:"ask,omitempty"`
	Blocks []Block `toml:"block" json:"block"`
}

// Design says who sees which photos.
type Design string

// The designs.
const (
	// Different gives each person other photos, and some in common.
	Different Design = "different"
	// Same gives everyone one sample of the photos.
	Same Design = "same"
	// All gives everyone every photo, or every pair.
	All Design = "all"
)

// Label is a short text, which a plan may also give as a number.
type Label string

// UnmarshalText implements [encoding.TextUnmarshaler].
func (l *Label) UnmarshalText(text []byte) error {
	*l = Label(strings.TrimSpace(string(text)))
	return nil
}

func texts(labels []Label) []string {
	return seq.Map(labels, func(l Label) string { return string(l) })
}

// NewPlan returns a plan with the defaults, and no block.
func NewPlan() Plan {
	return Plan{
		Title: "Study", Language: "en", IDParameter: "PROLIFIC_PID",
		Participants: 100, AbandonMinutes: 30, ChecksMayFail: 1,
		Protocol: Protocol{Design: Different, GapMS: 250},
	}
}

// namePattern fits a name that serves as a column's heading, and in a condition.
var namePattern = regexp.MustCompile(`^\pL[\pL\pM\pN_ -]{0,39}$`)

// Check reports a plan that cannot be carried out.
func (p Plan) Check() error {
	_, languageErr := language.Parse(p.Language)
	switch {
	case p.Participants < 1 || p.Participants > mostParticipants:
		return fmt.Errorf("participants must be from 1 to %d", mostParticipants)
	case !(p.AbandonMinutes > 0):
		return errors.New("abandon_minutes must be above 0")
	case p.ChecksMayFail < 0:
		return errors.New("checks_may_fail cannot be negative")
	case languageErr != nil:
		return fmt.Errorf(`language takes a code such as "de" or "pt-BR", and not %q`, p.Language)
	case p.IDParameter == "" || url.QueryEscape(p.IDParameter) != p.IDParameter:
		return fmt.Errorf(`id_parameter takes a name such as "PROLIFIC_PID", and not %q`, p.IDParameter)
	case p.CompletionURL != "" && !isWebAddress(p.completionURL("id")):
		return fmt.Errorf("completion_url must be a whole address, from https:// on, and not %q", p.CompletionURL)
	}
	return cmp.Or(checkWords(p.Words), p.check())
}

func isWebAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && (address.Scheme == "https" || address.Scheme == "http")
}

func (p Plan) completionURL(id string) string {
	return strings.ReplaceAll(p.CompletionURL, "{id}", url.QueryEscape(id))
}

func (p Protocol) check() error {
	switch {
	case !slices.Contains([]Design{Different, Same, All}, p.Design):
		return fmt.Errorf("design is %q, %q or %q, and not %q", Different, Same, All, p.Design)
	case len(p.Blocks) == 0 || len(p.Blocks) > mostBlocks:
		return fmt.Errorf("a plan needs from 1 to %d of [[block]], one for each trait", mostBlocks)
	case p.BlocksEach < 0 || p.BlocksEach > len(p.Blocks):
		return fmt.Errorf("blocks_each must be from 1 to %d, the number of blocks", len(p.Blocks))
	case p.GapMS < 0 || p.GapMS > longestPause:
		return fmt.Errorf("gap_ms must be from 0 to %d", longestPause)
	}
	for at, b := range p.Blocks {
		if err := b.check(p.Design); err != nil {
			return fmt.Errorf("block %d (%q): %w", at+1, b.Trait, err)
		}
	}
	traits := seq.Map(p.Blocks, func(b Block) string { return strings.ToLower(b.Trait) })
	if at := seq.FirstRepeat(traits); at >= 0 {
		return fmt.Errorf("two blocks have the trait %q: their answers would be pooled, so rename one", traits[at])
	}
	return checkAsks(p.Asks)
}

func (p Protocol) blocksEach() int { return cmp.Or(p.BlocksEach, len(p.Blocks)) }
