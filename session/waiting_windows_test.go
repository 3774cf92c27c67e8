package session

import (
	"errors"
	"os"
	"strings"
	"testing"

	"facefold/internal/testkit"
)

func TestAnswersWaitForAFileThatIsOpenElsewhere(t *testing.T) {
	photos, _ := testkit.Photos(t, 4)
	ratings := testkit.File(t, "ratings.csv", "id,rating\nface000.jpg,1\n")
	s, held := open(t, photos, ratings, "", ""), testkit.Must(os.Open(ratings))
	testkit.Must(0, errors.Join(s.save("face001.jpg", 2), s.save("face002.jpg", 3)))
	if status := s.Status(""); status.Given != 3 || status.Waiting != 2 || status.Lost != 0 {
		t.Fatalf("while it is open: %+v", status)
	}
	if err := s.ledger.checkSaved(); !errors.Is(err, ErrUnsaved) {
		t.Errorf("stopping then: %v", err)
	}
	testkit.Must(0, held.Close())
	status, saved := s.Status(""), string(testkit.Must(os.ReadFile(ratings)))
	if status.Given != 3 || status.Waiting != 0 || status.Lost != 0 || !strings.Contains(saved, "face001.jpg,2") || !strings.Contains(saved, "face002.jpg,3") {
		t.Errorf("once it is closed: %+v\n%s", status, saved)
	}
}
