package study

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Refusal is an error that is meant for a participant. It is the name of one of a plan's phrases.
type Refusal string

// The refusals.
const (
	ErrUnknown  Refusal = "unknown"
	ErrBadID    Refusal = "bad_id"
	ErrTakenID  Refusal = "taken_id"
	ErrFull     Refusal = "full"
	ErrBadLink  Refusal = "bad_link"
	ErrBadReply Refusal = "bad_reply"
	ErrNotOpen  Refusal = "not_open"
	ErrDiskFull Refusal = "disk_full"
	ErrUnsaved  Refusal = "unsaved"
	ErrNoPhoto  Refusal = "no_photo"
)

func (r Refusal) Error() string { return phrases[string(r)] }

// phrases are all that a participant reads beside the plan's own texts.
var phrases = map[string]string{
	"your_id":     "Your participant id",
	"agree":       "I agree to take part",
	"decline":     "I do not agree",
	"declined":    "Nothing was stored. You can close this page.",
	"about_you":   "About you",
	"optional":    "optional",
	"continue":    "Continue",
	"start":       "Start",
	"part":        "Part {number} of {count}",
	"keys":        "Answer with the buttons, or with the keys shown on them.",
	"resume":      "Welcome back. You have done {number} of {count}.",
	"practice":    "Practice",
	"practised":   "That was the practice. Now the study begins.",
	"progress":    "{number} of {count}",
	"photo":       "The photo to judge",
	"left":        "Left",
	"tie":         "Equal",
	"right":       "Right",
	"check":       "To show that you are paying attention, choose “{answer}”.",
	"done":        "You have finished",
	"code":        "Your completion code",
	"return":      "Complete the study",
	"participant": "Participant {id}",
	"another":     "Start as someone else",
	"another_ask": "This browser will forget {id}, who will then need a new link to go on. Continue?",
	"withdraw":    "Withdraw",
	"erase_ask":   "Withdraw from the study? All your answers will be erased, and that cannot be undone.",
	"erased":      "You have withdrawn, and all your answers are erased. You can close this page.",
	"cancel":      "Cancel",
	"retry":       "Try again",
	"offline":     "The study cannot be reached. Trying again…",
	"cookies":     "This study needs a cookie, so that you can leave and return. Allow cookies, and reload the page.",

	string(ErrUnknown):  "This browser has not joined the study. Reload the page.",
	string(ErrBadID):    "Check your id. It can have up to 64 letters, digits, spaces and . _ - @ +",
	string(ErrTakenID):  "This id is in use. If it is yours, use the browser that you began in, or ask for a new link.",
	string(ErrFull):     "Sorry, the study has no place left.",
	string(ErrBadLink):  "This link has been used or replaced. Ask the researcher for a new one.",
	string(ErrBadReply): "An answer is missing or out of range.",
	string(ErrNotOpen):  "That was answered already, perhaps in another tab. The first answer stands.",
	string(ErrDiskFull): "That was not saved, because the study’s disk is full. Please tell the researcher.",
	string(ErrUnsaved):  "That could not be saved. Please try again, or tell the researcher.",
	string(ErrNoPhoto):  "A photo cannot be shown. Please try again, or tell the researcher.",
}

// Phrases returns the page's phrases by name, in the plan's own words where it has any.
func (p Plan) Phrases() map[string]string {
	all := maps.Clone(phrases)
	maps.Copy(all, p.Words)
	return all
}

func checkWords(own map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if _, exists := phrases[name]; !exists {
			names := slices.Sorted(maps.Keys(phrases))
			return fmt.Errorf("[words] has no phrase %q, only %s", name, strings.Join(names, ", "))
		}
	}
	if check, has := own["check"]; has && !strings.Contains(check, "{answer}") {
		return fmt.Errorf("the phrase %q must name the answer to give, with {answer}", "check")
	}
	return nil
}
