package web

import (
	"strings"

	"facefold/cmd/facefold/internal/flagnames"
	"facefold/internal/words"
)

// status feeds the side panel and the alerts.
func (s *Server) status(asked request) (any, error) {
	status, trouble, lost := s.session.Status(asked.Tab), "", ""
	if status.Waiting > 0 {
		trouble = "Another program, such as Excel, has the ratings file open or is saving it. Once it lets go, the " +
			words.Count(status.Waiting, "answer") + " that facefold is keeping will go into the file."
	} else if status.FileTrouble != nil {
		trouble = "The ratings file cannot be read, so nothing can be saved: " + status.FileTrouble.Error()
	} else if status.FitTrouble != nil {
		trouble = "Ratings are still saved, but the model could not be updated: " + status.FitTrouble.Error()
	}
	if status.Lost > 0 {
		lost = "The file was saved from elsewhere without " + words.Count(status.Lost, "answer") +
			". A spreadsheet does that if it was open while somebody rated."
	}
	var panel strings.Builder
	err := templates().ExecuteTemplate(&panel, "panel.html", map[string]any{
		"Status": status, "Question": s.session.Question, "Photos": len(s.session.Files),
		"Curve": curveChart(286, 170, status.Ranking.Curve), "Advice": curveAdvice(status.Ranking.Curve), "Accuracy": accuracy(status.Ranking),
	})
	return map[string]any{
		"panel": panel.String(), "version": status.Ranking.Version, "fitting": status.Fitting,
		"trouble": flagnames.In(trouble), "lost": lost,
	}, err
}
