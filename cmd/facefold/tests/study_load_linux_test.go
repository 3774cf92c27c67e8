package tests

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"facefold/internal/testkit"
)

const crowdSize = 300

func crowdsPlan(trials int) []byte {
	const format = "consent = 'Yes'\nparticipants = %d\n[[block]]\ntrait = 'warm'\nscale = [1, 7]\ntrials = %d\n"
	return fmt.Appendf(nil, format, crowdSize, trials)
}

// bot does what a participant's page does: it loads photos ahead, answers once a second, and asks until it is heard.
type bot struct {
	testing.TB
	id, link string
	client   *http.Client
	// confirmed has the answer that was confirmed for each trial, in order.
	confirmed []string
	// joining and answering have the times of its requests. An answer's includes that of the next photo.
	joining, answering []time.Duration
}

type botState struct {
	Stage  string
	Trials []struct{ Number int }
}

// ask returns nil only when ctx ends.
func (b *bot) ask(ctx context.Context, path, body string) []byte {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		address := b.link + path + "?id=" + b.id
		request := testkit.Must(http.NewRequestWithContext(ctx, method, address, bytes.NewBufferString(body)))
		response, err := b.client.Do(request)
		if err != nil {
			continue
		}
		reply, err := io.ReadAll(response.Body)
		response.Body.Close()
		if err == nil && response.StatusCode != http.StatusOK {
			b.Errorf("%s, %s %s: %s", b.id, path, body, reply)
		}
		if err == nil {
			return reply
		}
	}
	return nil
}

func (b *bot) takePart(ctx context.Context, seed int, total *atomic.Int64) {
	random := testkit.Random(uint64(seed))
	time.Sleep(time.Duration(random.Int64N(int64(time.Second))))
	b.ask(ctx, "", "")
	start := time.Now()
	reply := b.ask(ctx, "join", "{}")
	b.joining = append(b.joining, time.Since(start))
	for clock := time.Tick(time.Second); ; {
		var state botState
		if json.Unmarshal(reply, &state) != nil || state.Stage != "trials" {
			return
		}
		if open := state.Trials[0].Number; open != len(b.confirmed)+1 {
			b.Errorf("%s gets trial %d after %d answers", b.id, open, len(b.confirmed))
			return
		}
		<-clock
		start, value := time.Now(), fmt.Sprint(1+random.IntN(7))
		if len(state.Trials) > 1 {
			b.ask(ctx, fmt.Sprintf("photo/%d/0", state.Trials[len(state.Trials)-1].Number), "")
		}
		answer := fmt.Sprintf(`{"trial":%d,"value":%q,"response_ms":1000}`, len(b.confirmed)+1, value)
		if reply = b.ask(ctx, "answer", answer); reply != nil {
			b.confirmed, b.answering = append(b.confirmed, value), append(b.answering, time.Since(start))
			total.Add(1)
		}
	}
}

// crowd is bots that take part at once. answers counts the confirmed ones.
type crowd struct {
	bots    []*bot
	answers atomic.Int64
	sync.WaitGroup
}

func startCrowd(ctx context.Context, t testing.TB, link string) *crowd {
	c := &crowd{}
	for number := range crowdSize {
		client := &http.Client{Jar: testkit.Must(cookiejar.New(nil)), Transport: &http.Transport{}}
		b := &bot{TB: t, id: fmt.Sprint("bot", number), link: link, client: client}
		c.bots = append(c.bots, b)
		c.Go(func() {
			defer client.CloseIdleConnections()
			b.takePart(ctx, number, &c.answers)
		})
	}
	return c
}

// wantInFile checks that the file has each confirmed answer once, and no other.
func (c *crowd) wantInFile(u *user, trials int) {
	u.Helper()
	stored := map[string][]string{}
	for _, row := range u.studyRows("answers.csv") {
		stored[row["rater"]] = append(stored[row["rater"]], row["rating"])
		if row["trial"] != fmt.Sprint(len(stored[row["rater"]])) {
			u.Fatalf("a trial is repeated or missing at %v", row)
		}
	}
	for _, b := range c.bots {
		if len(b.confirmed) != trials || !slices.Equal(stored[b.id], b.confirmed) {
			u.Fatalf("%s had %q confirmed, and the file has %q", b.id, b.confirmed, stored[b.id])
		}
	}
}

// Five kills come at random points: the first while people join, and the others among the answers.
func TestAStudyThatIsKilledUnderLoadLosesAndRepeatsNothing(t *testing.T) {
	const trials, kills = 6, 5
	u, random := newUser(t), testkit.Random(1)
	u.drawPhotos(40, 64)
	u.write("plan.toml", crowdsPlan(trials))
	s := u.startStudy("0")
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	c := startCrowd(ctx, t, s.link)
	defer c.Wait()
	time.Sleep(time.Duration(200+random.IntN(600)) * time.Millisecond)
	for kill := range kills {
		for next := int64(kill * (crowdSize - random.IntN(30))); c.answers.Load() < next && ctx.Err() == nil; {
			time.Sleep(time.Millisecond)
		}
		s.kill()
		s = u.startStudy(s.port())
	}
	c.Wait()
	s.stop()
	c.wantInFile(u, trials)
	if copies, _ := filepath.Glob(u.path("*edited*")); copies != nil {
		t.Errorf("a kill was taken for an edit: %q", copies)
	}
}

// BenchmarkStudyUnderLoad has 300 participants join within a second, and answer once a second, b.N times.
// The norms are refitted meanwhile, and the owner's page is open. The photos are SCUT-FBP5500's 750 CM ones.
func BenchmarkStudyUnderLoad(b *testing.B) {
	u := newUser(b)
	check(os.Mkdir(u.path("photos"), 0o777))
	for _, path := range testkit.Must(filepath.Glob(testkit.Shared(b, "data/scut-fbp5500/Images") + "/CM*")) {
		check(os.Symlink(path, u.path("photos/"+filepath.Base(path))))
	}
	u.write("plan.toml", crowdsPlan(b.N))
	s := u.startStudy("0")
	syscall.Sync() // or the first answers' flush would also write all that the set-up has left in memory
	watching, stopWatching := context.WithCancel(b.Context())
	defer stopWatching()
	go func() {
		owner := &bot{TB: b, link: s.ownersPage, client: http.DefaultClient}
		for owner.ask(watching, "status", "") != nil {
			time.Sleep(2 * time.Second)
		}
	}()
	c := startCrowd(b.Context(), b, s.link)
	c.Wait()
	stopWatching()
	s.stop()
	c.wantInFile(u, b.N)

	var joining, answering []time.Duration
	for _, one := range c.bots {
		joining, answering = append(joining, one.joining...), append(answering, one.answering...)
	}
	for name, times := range map[string][]time.Duration{"join": joining, "answer": answering} {
		slices.Sort(times)
		b.ReportMetric(times[len(times)-1].Seconds()*1000, "ms-"+name+"-worst")
		for _, percent := range []int{50, 99} {
			b.ReportMetric(times[len(times)*percent/100].Seconds()*1000, fmt.Sprintf("ms-%s-p%d", name, percent))
		}
	}
	b.ReportMetric((s.ProcessState.UserTime() + s.ProcessState.SystemTime()).Seconds(), "server-cpu-s")
}
