package tests

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"facefold/cmd/facefold/internal/cli"
	"facefold/internal/drawn"
	"facefold/internal/testkit"
)

var (
	shellBlock = regexp.MustCompile("(?ms)^(<!-- not run[^\n]*\n+)?```sh\n(.*?)^```")
	ourCommand = regexp.MustCompile(`(?m)^\s*((?:\w+=\S+ +)*)(?:bin/)?(facefold .*)$`)
	needsFaces = regexp.MustCompile(`facefold (enroll|identify|people)|--identify`)
	flagName   = regexp.MustCompile(` (--?[a-z][a-z-]*)`)
)

type example struct {
	line string
	run  bool
}

func commandsIn(text string, run bool) (examples []example) {
	for _, match := range ourCommand.FindAllStringSubmatch(strings.ReplaceAll(text, "\\\n", " "), -1) {
		examples = append(examples, example{match[1] + match[2], run})
	}
	return examples
}

// pages returns the facefold commands in the sh blocks of each page of the manual.
// The guides are not among them, since a test follows those as a whole.
func pages() map[string][]example {
	found := map[string][]example{}
	for _, page := range append(testkit.Must(filepath.Glob(testkit.Root()+"/docs/*.md")), testkit.Must(filepath.Glob(testkit.Root()+"/README.md"))...) {
		for _, block := range shellBlock.FindAllStringSubmatch(string(read(page)), -1) {
			found[filepath.Base(page)] = append(found[filepath.Base(page)], commandsIn(block[2], block[1] == "")...)
		}
	}
	return found
}

func help(t *testing.T, words ...string) string {
	var text bytes.Buffer
	if cli.Run(t.Context(), append(words, "--help"), &text, &text) != 0 {
		t.Fatalf("facefold %q: %s", words, &text)
	}
	return text.String()
}

func TestTheDocsAndTheHelpUseOnlyFlagsThatExist(t *testing.T) {
	all := pages()
	for _, listed := range regexp.MustCompile(`(?m)^  (\w+)  `).FindAllStringSubmatch(help(t), -1) {
		_, examples, _ := strings.Cut(help(t, listed[1]), "Examples:")
		all["the help of "+listed[1]] = commandsIn(examples, false)
	}
	for page, examples := range all {
		for _, e := range examples {
			_, line, _ := strings.Cut(e.line, "facefold ")
			line = regexp.MustCompile(` [|#&].*`).ReplaceAllString(line, "")
			words := regexp.MustCompile(`^[a-z]*( [a-z]+\b)?`).FindString(line)
			_, flags, _ := strings.Cut(help(t, strings.Fields(words)...), "Flags:")
			for _, flag := range flagName.FindAllStringSubmatch(line, -1) {
				if !regexp.MustCompile(` ` + flag[1] + `[^a-z-]`).MatchString(flags) {
					t.Errorf("%s: %s has no flag %s", page, e.line, flag[1])
				}
			}
		}
	}
}

// exampleData makes the files that the docs' commands may name.
func exampleData(u *user) {
	faces := u.drawPhotos(48, 224)
	groups, names := []byte("id,group\n"), []byte{}
	panel := []byte("rater,photo,rating\n")
	for i := range 72 {
		panel = fmt.Appendf(panel, "rater%d,%s,%d\n", i%3, faces[i/3].Name, 1+(i/3+i/5)%5)
	}
	for i, face := range faces {
		groups, names = fmt.Appendf(groups, "%s,group%d\n", face.Name, i%4), fmt.Appendln(names, face.Name)
	}
	for name, content := range map[string][]byte{
		"ratings.csv": drawn.Ratings(faces[:30]),
		"panel.csv":   panel,
		"groups.csv":  groups,
		"ids.txt":     names,
		"test.txt":    names[:len(names)/6],
	} {
		u.write(name, content)
	}
	// Copies, so that they cost no more embedding.
	for i, face := range faces[:12] {
		u.write(fmt.Sprintf("people/%s/%s", []string{"ann", "bob", "cy"}[i%3], face.Name), read(u.path("photos/"+face.Name)))
		u.write("new-photos/"+faces[36+i].Name, read(u.path("photos/"+faces[36+i].Name)))
	}
	u.run("facefold embed photos -o features.npz && facefold embed photos -o features.csv")
	u.run("python3 -m zipfile -e features.npz arrays && mv arrays/pooled.npy features.npy && rm -r arrays")
}

func TestTheCommandsInTheDocsRun(t *testing.T) {
	testkit.Slow(t)
	data := newUser(t)
	data.useCache(os.Getenv("FACEFOLD_CACHE")) // where the weights are
	exampleData(data)
	for page, examples := range pages() {
		t.Run(page, func(t *testing.T) {
			u := &user{t, t.TempDir(), data.env}
			check(os.CopyFS(u.folder, os.DirFS(data.folder)))
			for _, e := range examples {
				if e.run && needsFaces.MatchString(e.line) { // those models come with the reference data
					e.line = fmt.Sprintf("FACEFOLD_MODELS=%s %s", testkit.Shared(t, "models"), e.line)
				}
				switch {
				case !e.run:
				case strings.Contains(e.line, "facefold cache"): // it may clear the cache, so it gets its own
					u.run("FACEFOLD_CACHE=%s %s", t.TempDir(), e.line)
				case strings.HasPrefix(e.line, "facefold rate "), strings.HasPrefix(e.line, "facefold open"):
					u.serve(e.line).interrupt()
				default:
					u.run("%s", e.line)
				}
			}
		})
	}
}
