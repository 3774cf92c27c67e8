package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image/jpeg"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/cookiejar"
	"strings"
)

const (
	participantCount = 12
	// careless is the number of the one who has the scale the wrong way round, though they pass the checks.
	careless = 5
	// Each one's ratings have a bias of their own and an error, with these standard deviations in levels.
	biasSD, errorSD = 0.4, 0.8
)

// sendParticipants takes simulated people through a running study of the drawn faces, one after another.
// They rate each face by its smile.
func sendParticipants(link string) error {
	faces := newLineup(allPortraits())
	for number := 1; number <= participantCount; number++ {
		cookies, err := cookiejar.New(nil)
		if err != nil {
			return err
		}
		random := rand.New(rand.NewPCG(uint64(number), 0))
		p := participant{
			id: fmt.Sprintf("simulated%02d", number), link: strings.TrimSuffix(link, "/") + "/",
			browser: &http.Client{Jar: cookies}, faces: faces,
			random: random, bias: biasSD * random.NormFloat64(), isCareless: number == careless,
		}
		if err := p.takePart(); err != nil {
			return fmt.Errorf("%s: %w", p.id, err)
		}
	}
	fmt.Printf("%d simulated participants have finished.\n", participantCount)
	return nil
}

// participant asks of the study's site what a person's browser would.
type participant struct {
	id, link   string
	browser    *http.Client
	faces      lineup
	random     *rand.Rand
	bias       float64
	isCareless bool
}

// screen is what the site tells a participant to do next.
type screen struct {
	Stage  string
	Trials []struct {
		Number int
		// Named is the answer that an attention check asks for.
		Named string
	}
	Block struct {
		Scale   bool
		Options []struct{ Value string }
	}
}

func (p participant) takePart() error {
	if _, err := p.fetch(http.MethodGet, "", ""); err != nil { // the first page sets the cookie
		return err
	}
	now, err := p.send("join", "{}")
	for err == nil && now.Stage == "trials" && now.Block.Scale {
		now, err = p.answer(now)
	}
	switch {
	case err != nil || now.Stage == "done":
		return err
	case now.Stage == "full":
		return fmt.Errorf("the study is full: give its plan %d participants or more", participantCount)
	default:
		return errors.New("can only rate on a scale: take the [[ask]] and other blocks out of the plan")
	}
}

// answer does the open trial.
func (p participant) answer(now screen) (screen, error) {
	trial, value := now.Trials[0], now.Trials[0].Named
	if value == "" {
		level, err := p.judge(trial.Number, len(now.Block.Options))
		if err != nil {
			return screen{}, err
		}
		value = now.Block.Options[level].Value
	}
	milliseconds := 900 + p.random.IntN(1200)
	return p.send("answer", fmt.Sprintf(`{"trial":%d,"value":%q,"response_ms":%d}`, trial.Number, value, milliseconds))
}

// judge looks at a trial's photo, and returns one of the levels, counted from 0.
func (p participant) judge(trial, levels int) (int, error) {
	file, err := p.fetch(http.MethodGet, fmt.Sprintf("photo/%d/0", trial), "")
	if err != nil {
		return 0, err
	}
	photo, err := jpeg.Decode(bytes.NewReader(file))
	if err != nil {
		return 0, err
	}
	share := (p.faces.find(photo).Smile - 1) / 4
	if p.isCareless {
		share = 1 - share
	}
	impression := share*float64(levels-1) + p.bias + errorSD*p.random.NormFloat64()
	return min(max(int(math.Round(impression)), 0), levels-1), nil
}

func (p participant) send(path, body string) (screen, error) {
	var next screen
	reply, err := p.fetch(http.MethodPost, path, body)
	if err == nil {
		err = json.Unmarshal(reply, &next)
	}
	return next, err
}

func (p participant) fetch(method, path, body string) ([]byte, error) {
	request, err := http.NewRequest(method, p.link+path+"?id="+p.id, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := p.browser.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		var refusal struct{ Message string }
		_ = json.Unmarshal(reply, &refusal) // some refusals are plain text
		said := cmp.Or(refusal.Message, strings.TrimSpace(string(reply)), response.Status)
		err = fmt.Errorf("the study says: %s", said)
	}
	return reply, err
}
