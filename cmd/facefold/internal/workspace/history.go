package workspace

import (
	"errors"
	"sync"

	"facefold/library/project"
	"facefold/ratings"
)

// Action names one step of a person's, so that it can be undone. A call that repeats one does nothing.
type Action struct {
	Tab    string
	Number int
}

// undoer takes a step back, in whichever edition is the present one by then.
type undoer func() error

// history has the undoer of each action, or nil once that is used up.
type history struct {
	mutex sync.Mutex
	steps map[Action]*step
}

type step struct {
	mutex  sync.Mutex // held while the step is taken or undone
	isDone bool
	undo   undoer
}

func (h *history) step(action Action) *step {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.steps == nil {
		h.steps = map[Action]*step{}
	}
	if h.steps[action] == nil {
		h.steps[action] = &step{}
	}
	return h.steps[action]
}

// act takes a step once. One that fails halfway may return what undoes that half, along with its error.
func (w *Workspace) act(action Action, take func(*edition) (undoer, error)) (err error) {
	s := w.history.step(action)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.isDone {
		return nil
	}
	s.undo, err = with(w, take)
	s.isDone = err == nil
	return err
}

// Undo takes back an action. If [IsChanged] holds for its error, no further try will succeed.
func (w *Workspace) Undo(action Action) error {
	s := w.history.step(action)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.undo == nil {
		return nil
	}
	err := s.undo()
	if err == nil || IsChanged(err) {
		s.undo = nil
	}
	return err
}

// IsChanged tells whether an error says that what a step was about is no longer as the person saw it.
func IsChanged(err error) bool {
	return errors.Is(err, ratings.ErrChanged) || errors.Is(err, project.ErrChanged) || errors.Is(err, ErrGone)
}
