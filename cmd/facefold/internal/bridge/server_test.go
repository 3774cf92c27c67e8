package bridge

import (
	"bufio"
	"encoding/json"
	"io"
	"runtime/debug"
	"strings"
	"testing"

	"facefold/internal/testkit"
	"facefold/matrix"
)

// connect starts a server, and returns a function that sends it a request and returns the answer.
// The Python package's tests cover each operation.
func connect(t *testing.T) func(kind string, body any, arrays ...array) *message {
	requests, send := io.Pipe()
	receive, replies := io.Pipe()
	ended := make(chan error)
	go func() { ended <- Serve(t.Context(), requests, replies, nil, nil) }()
	t.Cleanup(func() { _, _ = send.Close(), <-ended })
	reader := bufio.NewReader(receive)
	return func(kind string, body any, arrays ...array) *message {
		if err := testkit.Must(newMessage(kind, body, arrays...)).write(bufio.NewWriter(send)); err != nil {
			t.Fatal(err)
		}
		for {
			if reply := testkit.Must(readMessage(reader, nil)); reply.Kind != "progress" {
				return reply
			}
		}
	}
}

func wantException(t *testing.T, reply *message, class string) {
	t.Helper()
	var failure struct{ Class string }
	if err := json.Unmarshal(reply.Body, &failure); err != nil || reply.Kind != "error" || failure.Class != class {
		t.Errorf("got %s %s, want a %s", reply.Kind, reply.Body, class)
	}
}

func TestAForgottenModelIsSentAgain(t *testing.T) {
	x := testkit.Normal[float64](testkit.Random(1), 30, 1)
	view, first, second := matrixArray("view x", x), connect(t), connect(t)
	fitted := first("fit", fitRequest{Key: "a", Names: []string{"y"}}, view, matrixArray("y", x))
	remembered := first("predict", modelRequest{Key: "a", Level: 0.9}, view).array("estimates0").wide()
	testkit.Close(t, "scores", remembered.Transpose().Row(0), x.Data, 0.05)

	wantException(t, second("predict", modelRequest{Key: "a", Level: 0.9}, view), "LookupError")
	sent := second("predict", modelRequest{Key: "a", Level: 0.9}, view, fitted.array("model")).array("estimates0").wide()
	testkit.Close(t, "estimates", sent.Data, remembered.Data, 0)
}

func TestARefusalKeepsTheStreamInStep(t *testing.T) {
	ask, large := connect(t), matrixArray("view x", matrix.New[float32](1<<20, 2))
	limit := debug.SetMemoryLimit(1 << 20)
	reply := ask("entropy", nil, large, bytesArray("more", []byte("\n")))
	debug.SetMemoryLimit(limit)
	wantException(t, reply, "MemoryError")
	wantException(t, ask("find_photos", nil, bytesArray("folder", []byte(t.TempDir()+"/absent"))), "FileNotFoundError")
	wantException(t, ask("dance", nil), "ValueError")
}

func TestServeEndsWithItsInput(t *testing.T) {
	for input, clean := range map[string]bool{
		"":        true,
		"hello\n": false,
		`{"kind":"fit","arrays":[{"type":"f4","shape":[1,3],"offset":0}]}` + "\n": false,
		`{"kind":"fit","arrays":[{"type":"f4","shape":[-1,2]}]}` + "\n":           false,
		`{"kind":"fit","arrays":[{"type":"f4","shape":[1,2]}]}` + "\nabc":         false,
	} {
		if err := Serve(t.Context(), strings.NewReader(input), io.Discard, make([]byte, 8), nil); (err == nil) != clean {
			t.Errorf("%q: %v", input, err)
		}
	}
}
