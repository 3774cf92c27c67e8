package tests

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"facefold/cmd/facefold/internal/cli"
	"facefold/internal/drawn"
	"facefold/internal/testkit"
	"facefold/internal/testkit/owncache"
)

// program is this test binary under the name facefold, which spares linking a second one.
var program string

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "facefold" {
		cli.Main()
	}
	defer owncache.Use()()
	folder := testkit.Must(os.MkdirTemp("", "facefold-tests"))
	defer os.RemoveAll(folder)
	program = filepath.Join(folder, "facefold")
	check(os.Chmod(folder, 0o755))
	check(os.WriteFile(program, read(testkit.Must(os.Executable())), 0o755))
	m.Run()
}

func check(err error) { testkit.Must(0, err) }

func read(path string) []byte { return testkit.Must(os.ReadFile(path)) }

// user is a folder to work in, and an environment with a cache of its own.
type user struct {
	testing.TB
	folder string
	env    []string
}

func newUser(t testing.TB) *user {
	return &user{TB: t, folder: t.TempDir(), env: append(os.Environ(),
		"FACEFOLD_CACHE="+t.TempDir(), "PATH="+filepath.Dir(program)+":"+os.Getenv("PATH"))}
}

// useCache moves the cache.
func (u *user) useCache(folder string) { u.env = append(u.env, "FACEFOLD_CACHE="+folder) }

func (u *user) path(name string) string { return filepath.Join(u.folder, name) }

func (u *user) write(name string, content []byte) {
	check(os.MkdirAll(filepath.Dir(u.path(name)), 0o777))
	check(os.WriteFile(u.path(name), content, 0o666))
}

// drawPhotos fills the folder "photos".
func (u *user) drawPhotos(count, side int) []drawn.Face {
	faces := drawn.Faces(count, 1)
	check(drawn.Save(u.path("photos"), faces, side))
	return faces
}

// process is a shell command. Its last step replaces the shell, so signals reach facefold itself.
type process struct {
	*exec.Cmd
	stderr bytes.Buffer
}

func (u *user) command(format string, args ...any) *process {
	p := &process{Cmd: exec.CommandContext(u.Context(), "bash", "-o", "pipefail", "-c", fmt.Sprintf(format, args...))}
	p.Dir, p.Env, p.Stderr = u.folder, u.env, &p.stderr
	return p
}

// run runs a command that has to succeed.
func (u *user) run(format string, args ...any) {
	u.Helper()
	p := u.command(format, args...)
	if err := p.Run(); err != nil {
		u.Fatalf("%s: %v\n%s", p.Args[len(p.Args)-1], err, &p.stderr)
	}
}

// fail runs a command that has to end with status 1 and say the phrase.
func (u *user) fail(phrase, format string, args ...any) *process {
	u.Helper()
	p := u.command(format, args...)
	if _ = p.Run(); p.ProcessState.ExitCode() != 1 || !strings.Contains(p.stderr.String(), phrase) {
		u.Fatalf("%s: %v, want status 1 and %q\n%.2000s", p.Args[len(p.Args)-1], p.ProcessState, phrase, &p.stderr)
	}
	return p
}
