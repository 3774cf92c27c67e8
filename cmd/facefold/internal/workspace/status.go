package workspace

import (
	"fmt"

	"facefold/library"
	"facefold/library/project"
	"facefold/session"
)

// Status is how the workspace stands.
type Status struct {
	session.Status
	Question session.Question
	// Path is that of the ratings file, and Column names the one that takes the answers.
	Path, Column string
	Photos       int
	// Project may be nil.
	Project    *project.Project
	Versions   Versions
	Activities []Activity
	Notes      []library.Notice
	// FolderTrouble is why the folder could not be read again.
	FolderTrouble error
}

// Versions tell a page what to fetch again. Each is a text that changes with what it names.
type Versions struct {
	Edition string `json:"edition"`
	// Photos also changes once they are read, and once they are embedded.
	Photos    string `json:"photos"`
	Decisions string `json:"decisions"`
	Answers   string `json:"answers"`
	Scores    string `json:"scores"`
	Jobs      string `json:"jobs"`
}

// Status also notes that the tab is still open.
func (w *Workspace) Status(tab string) (Status, error) {
	select {
	case w.asked <- struct{}{}:
	default:
	}
	return with(w, func(e *edition) (Status, error) {
		s := Status{
			Status:     e.session.Status(tab),
			Question:   e.session.Question,
			Path:       e.session.Path,
			Column:     e.session.Column,
			Photos:     len(e.files),
			Project:    e.project,
			Activities: e.progress.list(),
			Notes:      w.notes.list(),
		}
		isIndexed := e.index.Load() != nil
		if !isIndexed {
			s.Activities = append(s.Activities, Activity{Title: "Reading the photos' dates"})
		}
		s.Versions = Versions{
			Edition:   fmt.Sprint(e.number),
			Photos:    fmt.Sprint(e.number, isIndexed, s.Embedded),
			Decisions: e.library.DecisionsVersion(project.Names, project.Exclusions, project.Picks, project.Albums),
			Answers:   fmt.Sprint(e.number, s.Version),
			Scores:    e.scoresVersion(s.Ranking),
			Jobs:      fmt.Sprint(e.number, e.jobsDone.Load()),
		}
		w.mutex.Lock()
		defer w.mutex.Unlock()
		s.FolderTrouble = w.trouble
		return s, nil
	})
}
