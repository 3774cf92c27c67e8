package tests

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"regexp"
	"syscall"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"facefold/internal/testkit"
)

// firefox is one tab of that browser, driven over WebDriver BiDi.
type firefox struct {
	ctx      context.Context
	socket   *websocket.Conn
	tab      string
	commands int
}

// newFirefox starts it, for one of the slow tests.
func newFirefox(t testing.TB) *tab {
	testkit.Slow(t)
	path, err := exec.LookPath("firefox-esr")
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	process := exec.Command(path, "--headless", "--no-remote", "--profile", home, "--remote-debugging-port", "0")
	process.Env = append(process.Environ(), "HOME="+home)
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	messages := testkit.Must(process.StderrPipe())
	check(process.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-process.Process.Pid, syscall.SIGKILL) // its children too, which write in the profile
		_ = process.Wait()
	})
	address := ""
	for lines := bufio.NewScanner(messages); address == "" && lines.Scan(); {
		address = regexp.MustCompile(`ws://\S+`).FindString(lines.Text())
	}
	go func() { _, _ = io.Copy(io.Discard, messages) }()
	f := &firefox{ctx: t.Context()}
	if f.socket, _, err = websocket.Dial(f.ctx, address+"/session", nil); err != nil { //nolint:bodyclose // Dial does
		t.Fatal(err)
	}
	f.socket.SetReadLimit(-1)
	var created struct{ Context string }
	check(f.send("session.new", object{"capabilities": object{}}, nil))
	// In the first tab the address bar has the focus, and Enter would press no button.
	check(f.send("browsingContext.create", object{"type": "tab"}, &created))
	f.tab = created.Context
	return &tab{t: t, firefox: f}
}

type object = map[string]any

func (f *firefox) send(method string, params object, result any) error {
	f.commands++
	if err := wsjson.Write(f.ctx, f.socket, object{"id": f.commands, "method": method, "params": params}); err != nil {
		return err
	}
	reply := struct {
		Error, Message string
		Result         any
	}{Result: result}
	if err := wsjson.Read(f.ctx, f.socket, &reply); err != nil || reply.Error == "" {
		return err
	}
	return errors.New(reply.Error + ": " + reply.Message)
}

func (f *firefox) open(url string) error {
	return f.send("browsingContext.navigate", object{"context": f.tab, "url": url, "wait": "complete"}, nil)
}

// evaluate takes the value through JSON, since BiDi has a notation of its own.
func (f *firefox) evaluate(expression string, value any) error {
	var outcome struct {
		Result           struct{ Value string }
		ExceptionDetails struct{ Text string }
	}
	params := object{"target": object{"context": f.tab}, "awaitPromise": true}
	params["expression"] = "Promise.resolve(" + expression + ").then(JSON.stringify)"
	if err := f.send("script.evaluate", params, &outcome); err != nil {
		return err
	}
	if text := outcome.ExceptionDetails.Text; text != "" {
		return errors.New(text)
	}
	return json.Unmarshal([]byte(outcome.Result.Value), value)
}

// webDriverKeys has WebDriver's codes for the keys that chromedp spells in another way.
var webDriverKeys = map[string]string{enter: "\uE007", escape: "\uE00C", right: "\uE014"}

func (f *firefox) press(keys string) error {
	var strokes []object
	for _, letter := range keys {
		key := string(letter)
		if own, isSpecial := webDriverKeys[key]; isSpecial {
			key = own
		}
		strokes = append(strokes, object{"type": "keyDown", "value": key}, object{"type": "keyUp", "value": key})
	}
	keyboard := object{"type": "key", "id": "keyboard", "actions": strokes}
	return f.send("input.performActions", object{"context": f.tab, "actions": []object{keyboard}}, nil)
}
