package workspace

import (
	"cmp"
	"context"
	"errors"
	"image"
	"io/fs"
	"strconv"

	"facefold/internal/seq"
	"facefold/photo"
	"facefold/session"
)

// Card is a pair to compare, or one photo or face twice.
type Card [2]Key

// itemOf returns the session's number for a key.
func (e *edition) itemOf(k Key) (int, error) {
	file, id, err := e.find(k)
	if err != nil {
		return 0, err
	}
	if k.Fingerprint == "" {
		k.Fingerprint = e.fingerprint(file)
	}
	number, isSame := e.session.Seen(id, k.Fingerprint)
	if !isSame {
		return 0, ErrGone
	}
	return number, nil
}

func (e *edition) cardOf(c Card) (session.Card, error) {
	item, err := e.itemOf(c[0])
	other, otherErr := e.itemOf(c[1])
	return session.Card{Item: item, Other: other}, cmp.Or(err, otherErr)
}

func (e *edition) keysOf(c session.Card) Card {
	keyOf := func(number int) Key {
		item, _ := e.session.Item(number)      // the session gave the number
		file, _, _ := e.find(Key{ID: item.ID}) // and it has the same files
		return Key{ID: item.ID, Fingerprint: e.fingerprint(file), Box: item.Box}
	}
	first := keyOf(c.Item)
	if c.Other == c.Item {
		return Card{first, first}
	}
	return Card{first, keyOf(c.Other)}
}

// Hand is what a tab was dealt.
type Hand struct {
	Cards    []Card           `json:"cards"`
	Shortage session.Shortage `json:"shortage"`
}

// Deal is [session.Session.Deal].
func (w *Workspace) Deal(tab string, holding []Card, count int) (Hand, error) {
	return with(w, func(e *edition) (Hand, error) {
		var held []session.Card
		for _, c := range holding {
			if card, err := e.cardOf(c); err == nil {
				held = append(held, card)
			}
		}
		cards, shortage := e.session.Deal(tab, held, count)
		return Hand{Cards: seq.Map(cards, e.keysOf), Shortage: shortage}, nil
	})
}

// Answer adds an answer to a card, and returns once that is on disk.
func (w *Workspace) Answer(action Action, c Card, value string) error {
	return w.act(action, func(e *edition) (undoer, error) {
		card, err := e.cardOf(c)
		if err != nil {
			return nil, err
		}
		change, err := e.session.Answer(card, value)
		if err != nil {
			return nil, err
		}
		return w.undoerOf([]Card{c}, []session.Change{change}), nil
	})
}

// Correct puts one answer in the place of all of a photo's. An empty value removes them.
func (w *Workspace) Correct(action Action, k Key, value string) error {
	return w.act(action, func(e *edition) (undoer, error) {
		item, err := e.itemOf(k)
		if err != nil {
			return nil, err
		}
		change, err := e.session.Correct(item, value)
		if err != nil {
			return nil, err
		}
		return w.undoerOf([]Card{{k, k}}, []session.Change{change}), nil
	})
}

// undoerOf goes by the cards' keys, since a later edition numbers its items anew.
func (w *Workspace) undoerOf(cards []Card, changes []session.Change) undoer {
	return func() error {
		return w.do(func(e *edition) (err error) {
			undone := seq.Map(changes, session.Change.Undone)
			for i := range undone {
				if undone[i].Card, err = e.cardOf(cards[i]); err != nil {
					return err
				}
			}
			return e.session.Apply(undone...)
		})
	}
}

// Skip keeps a card from being dealt again in this run.
func (w *Workspace) Skip(action Action, c Card) error {
	set := func(isSkipped bool) error {
		return w.do(func(e *edition) error {
			if card, err := e.cardOf(c); err == nil { // one that is gone is not dealt anyway
				e.session.Skip(card, isSkipped)
			}
			w.mutex.Lock()
			defer w.mutex.Unlock()
			delete(w.skipped, c)
			if isSkipped {
				w.skipped[c] = true
			}
			return nil
		})
	}
	return w.act(action, func(*edition) (undoer, error) {
		return func() error { return set(false) }, set(true)
	})
}

// Postpone sets aside a photo that could not be shown: for a moment, or for this run if it is damaged.
func (w *Workspace) Postpone(k Key) error {
	return w.do(func(e *edition) error {
		if item, isKnown := e.session.Number(k.ID); isKnown {
			e.session.Postpone(item)
		}
		if file, _, err := e.find(k); err == nil && isDamaged(e.files[file].Path) {
			e.session.Exclude(k.ID)
		}
		return nil
	})
}

// isDamaged is false for a file that is away, since its drive may come back.
func isDamaged(path string) bool {
	_, err := photo.PreviewFile(path, image.Rectangle{}, ThumbnailSide)
	_, cannotBeRead := errors.AsType[*fs.PathError](err)
	return err != nil && !cannotBeRead
}

// Leave frees the cards that a tab holds.
func (w *Workspace) Leave(tab string) error {
	return w.do(func(e *edition) error {
		e.session.Leave(tab)
		return nil
	})
}

// Settle is [session.Session.Settle].
func (w *Workspace) Settle(restore bool) error {
	return w.do(func(e *edition) error { return e.session.Settle(restore) })
}

// CountStars returns the number of photos that [Workspace.AdoptStars] would rate.
func (w *Workspace) CountStars(ctx context.Context) (int, error) {
	return with(w, func(e *edition) (int, error) {
		stars, err := e.readStars(ctx)
		return len(e.changesFor(stars)), err
	})
}

// AdoptStars rates each unrated photo with the stars that a person gave it in a photo manager.
func (w *Workspace) AdoptStars(ctx context.Context, action Action) error {
	return w.act(action, func(e *edition) (undoer, error) {
		stars, err := e.readStars(ctx)
		if err != nil {
			return nil, err
		}
		changes := e.changesFor(stars)
		if changes == nil {
			return nil, errors.New("no unrated photo has stars")
		}
		cards := seq.Map(changes, func(c session.Change) Card { return e.keysOf(c.Card) })
		if err := e.session.Apply(changes...); err != nil {
			return nil, err
		}
		return w.undoerOf(cards, changes), nil
	})
}

// readStars returns none unless stars are what the question asks for.
func (e *edition) readStars(ctx context.Context) ([]int, error) {
	scale := e.session.Scale
	if len(scale) != 5 || scale[0].Value != 1 || scale[4].Value != 5 {
		return nil, nil
	}
	stars, _, err := e.library.Stars(ctx, pathsOf(e.files))
	return stars, err
}

func (e *edition) changesFor(stars []int) (changes []session.Change) {
	for file, count := range stars {
		number, isItem := e.session.Number(e.files[file].ID)
		if count < 1 || !isItem {
			continue
		}
		if item, _ := e.session.Item(number); len(item.Answers) == 0 {
			card := session.Card{Item: number, Other: number}
			changes = append(changes, session.Change{Card: card, To: []string{strconv.Itoa(count)}})
		}
	}
	return changes
}
