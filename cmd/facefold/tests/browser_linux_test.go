package tests

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"facefold/internal/testkit"
)

// server is a running facefold open or rate.
type server struct {
	*process
	t   testing.TB
	url string
	// said is closed once the process's messages are all in stderr.
	said chan struct{}
}

// serve starts such a command, and waits for the address that it prints.
func (u *user) serve(line string) *server {
	u.Helper()
	s := &server{process: u.command("exec %s", line), t: u, said: make(chan struct{})}
	s.Stderr = nil
	messages := testkit.Must(s.StderrPipe())
	check(s.Start())
	u.Cleanup(func() { _ = s.Wait() }) // the test's context has ended it by then
	for lines := bufio.NewScanner(io.TeeReader(messages, &s.stderr)); lines.Scan(); {
		if s.url = regexp.MustCompile(`http://\S+`).FindString(lines.Text()); s.url != "" {
			go func() {
				_, _ = io.Copy(&s.stderr, messages)
				close(s.said)
			}()
			return s
		}
	}
	u.Fatalf("%s printed no address:\n%s", line, &s.stderr)
	return nil
}

func (s *server) interrupt() {
	check(s.Process.Signal(os.Interrupt))
	<-s.said
	if err := s.Wait(); err != nil {
		s.t.Errorf("Ctrl-C is how rating ends, but: %v", err)
	}
}

// tab is a page in Chromium, or else in Firefox. A failed step ends the test.
type tab struct {
	t       testing.TB
	ctx     context.Context
	firefox *firefox
}

// newBrowser starts Chromium for a slow test. The quick tests follow only each site's main path in a browser.
func newBrowser(t testing.TB) *tab {
	testkit.Slow(t)
	return newChromium(t)
}

// newChromium starts Chromium. Without it the test is skipped, except among the slow tests.
func newChromium(t testing.TB) *tab {
	path, err := exec.LookPath("chromium")
	if err != nil {
		testkit.Slow(t)
		t.Fatal(err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	first := (&tab{t: t, ctx: allocator}).another()
	deny := browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorDeny}
	testkit.Must(chromedp.Call(first.ctx, browser.SetDownloadBehavior, deny))
	return first
}

// another opens a second tab. A script error or a request that the page's policy blocked fails the test.
func (b *tab) another() *tab {
	ctx, stop := chromedp.NewContext(b.ctx)
	opened, done := &tab{t: b.t, ctx: ctx}, make(chan struct{})
	opened.do(chromedp.EmulateViewport(1280, 760))
	messages := chromedp.Console(ctx)
	go func() {
		defer close(done)
		for message, err := range messages {
			if err == nil && message.Source != "network" && (message.Type == chromedp.ConsoleException || message.Type == "error") {
				b.t.Errorf("the page logged: %s", message.Text)
			}
		}
	}()
	b.t.Cleanup(func() { stop(); <-done })
	return opened
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) open(url string) {
	if b.firefox != nil {
		check(b.firefox.open(url))
		return
	}
	testkit.Must(chromedp.Call(b.ctx, page.BringToFront, struct{}{}))
	// A page that is open already only changes its view, and there is no load to wait for.
	if page, view, _ := strings.Cut(url, "#"); view != "" && strings.HasPrefix(value[string](b, "location.href"), page) {
		value[string](b, fmt.Sprintf("location.hash = %q", view))
		return
	}
	b.do(chromedp.Navigate(url))
}

func (b *tab) press(keys string) {
	if b.firefox != nil {
		check(b.firefox.press(keys))
		return
	}
	b.do(chromedp.KeyEvent(keys))
}

// withShorthand lets expressions use $ and $$, as in the browser's console.
func withShorthand(expression string) string {
	return "(($, $$) => " + expression + ")(s => document.querySelector(s), s => [...document.querySelectorAll(s)])"
}

func evaluate[T any](b *tab, expression string) (got T, err error) {
	if b.firefox != nil {
		err = b.firefox.evaluate(withShorthand(expression), &got)
		return got, err
	}
	return chromedp.Run(b.ctx, chromedp.Evaluate[T](withShorthand(expression), chromedp.EvalAwaitPromise))
}

func value[T any](b *tab, expression string) T {
	b.t.Helper()
	got, err := evaluate[T](b, expression)
	if err != nil {
		b.t.Fatalf("%s: %v", expression, err)
	}
	return got
}

// await waits until the condition holds. While a page loads, it may not even have a value.
func (b *tab) await(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		holds, err := evaluate[bool](b, "Boolean("+condition+")")
		if holds {
			return
		}
		if time.Now().After(deadline) {
			page := value[string](b, `location.hash + " " + document.activeElement.cloneNode().outerHTML +
				document.body.innerText.replace(/\s+/g, " ")`)
			b.t.Fatalf("%s never came true (error: %v); the page says:\n%.1500s", condition, err, page)
		}
	}
}

// look checks that nothing sticks out sideways and that all is accessible, on a laptop and in a narrow
// window. If FACEFOLD_TEST_SCREENSHOTS names a folder, pictures go there.
func (b *tab) look(name string) {
	b.t.Helper()
	for _, view := range []struct {
		name, scheme  string
		width, height int64
	}{{"narrow", "light", 360, 720}, {"dark", "dark", 1280, 760}, {"light", "light", 1280, 760}} {
		b.do(chromedp.EmulateViewport(view.width, view.height))
		testkit.Must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}},
		}))
		if value[bool](b, `$$("html, dialog[open], main > section").some(box => box.scrollWidth > box.clientWidth)`) {
			b.t.Errorf("%s, %s: the page is wider than the window", name, view.name)
		}
		if view.name != "light" { // that has the colours of the first and the layout of the second
			b.audit(name + ", " + view.name)
		}
		if folder := os.Getenv("FACEFOLD_TEST_SCREENSHOTS"); folder != "" {
			b.do(chromedp.Sleep(time.Second)) // for the photos
			shot := chromedp.CaptureScreenshot()
			if name == "report" {
				shot = chromedp.FullScreenshot(100)
			}
			check(os.WriteFile(filepath.Join(folder, name+"-"+view.name+".png"), testkit.Must(chromedp.Run(b.ctx, shot)), 0o666))
		}
	}
}

// audit fails the test for what axe-core finds serious. Without axe-core only the slow tests fail.
func (b *tab) audit(name string) {
	b.t.Helper()
	axe, err := os.ReadFile("../../../.tools/js/node_modules/axe-core/axe.min.js")
	if err != nil {
		if os.Getenv("FACEFOLD_TEST_SLOW") != "" {
			b.t.Errorf("%v: make lint-js installs it", err)
		}
		return
	}
	if !value[bool](b, "'axe' in window") {
		testkit.Must(chromedp.Run(b.ctx, chromedp.Evaluate[bool](string(axe)+";true")))
	}
	const serious = `axe.run({resultTypes: ["violations"]}).then(found => found.violations
		.filter(v => ["serious", "critical"].includes(v.impact))
		.map(v => v.id + ": " + v.nodes[0].html + " " + v.nodes[0].failureSummary))`
	for _, violation := range value[[]string](b, serious) {
		b.t.Errorf("%s: %s", name, violation)
	}
}
