package bridge

import (
	"bufio"
	"encoding/json"
	"io"
	"runtime/debug"
	"slices"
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
	go func() { ended <- Serve(t.Context(), requests, replies, nil) }()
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
		if err := Serve(t.Context(), strings.NewReader(input), io.Discard, make([]byte, 8)); (err == nil) != clean {
			t.Errorf("%q: %v", input, err)
		}
	}
}

func TestAKeptDatasetDoesNotReferToTheSharedMemory(t *testing.T) {
	x := testkit.Normal[float32](testkit.Random(1), 30, 2)
	want := slices.Clone(x.Data)
	view := matrixArray("view x", x)
	view.Offset = new(0)
	y := matrixArray("y", testkit.Normal[float64](testkit.Random(2), 30, 1))
	request := &message{Arrays: []array{view, y}}
	data := testkit.Must(newServer(io.Discard).dataset(t.Context(), fitRequest{Names: []string{"y"}}, request))
	clear(x.Data) // as the next request would
	if !slices.Equal(data.Items.Views[0].X.Data, want) {
		t.Error("the dataset's features changed with the shared memory")
	}
}

func TestMessagesNameKeywords(t *testing.T) {
	for text, want := range map[string]string{
		"--ratings FILE is missing":                            "ratings is missing",
		"choose with Layout.Items NAME, or --as":               "choose with id_column, or as_",
		"a--b.jpg lies outside Settings.Scale (--copy-to too)": "a--b.jpg lies outside scale (copy_to too)",
	} {
		if got := inPython(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
