package tests

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"facefold/cmd/facefold/internal/workspace"
	"facefold/internal/drawn"
	"facefold/internal/seq"
	"facefold/internal/testkit"
)

var rewriteGuides = flag.Bool("rewrite-guides", false, "put what each command prints into the guide that shows it")

var (
	// guideStep is a block of commands or a plan, and the block of output that may follow it.
	guideStep = regexp.MustCompile("(?ms)^```(sh|toml)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?")
	// progressLine is one that a terminal shows only for a moment.
	progressLine = regexp.MustCompile(`(?m)^[A-Z][a-z ]*: [\d,]+ of [\d,]+(, \S+ left)?\n`)
)

// reader follows a guide in a folder that stands for the clone.
type reader struct {
	*user
	// study is the one that the guide has left running.
	study *runningStudy
	// seen is all that the commands have printed.
	seen string
}

func TestEachGuideEndsWithItsJobDone(t *testing.T) {
	testkit.Slow(t)
	// The guides share a clone and a cache, as a reader's do.
	clone := newUser(t)
	clone.useCache(os.Getenv("FACEFOLD_CACHE")) // where the weights are
	if *rewriteGuides {
		clone.useCache("") // the usual one, so that a second rewrite is quick
	}
	const practice = "facefold/examples/practice"
	build := exec.CommandContext(t.Context(), "go", "build", "-o", clone.path("bin/practice"), practice)
	if said, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	clone.run("bin/practice draw practice")

	outcomes := map[string]func(*reader, string){
		"best-photos.md": pickTheBestPhotos, "study.md": runAStudy,
		"data-set.md": curateADataSet, "papers.md": repeatThePapers,
	}
	for _, page := range testkit.Must(filepath.Glob(testkit.Root() + "/docs/guides/*.md")) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			env := append(slices.Clone(clone.env), "CLONE="+clone.folder)
			outcomes[filepath.Base(page)](&reader{user: &user{t, clone.folder, env}}, page)
		})
	}
}

// follow takes each step of a guide, and leaves the reader in the guide's folder.
func (r *reader) follow(page string) {
	text := guideStep.ReplaceAllStringFunc(string(read(page)), func(step string) string {
		parts := guideStep.FindStringSubmatch(step)
		if parts[1] == "toml" {
			r.write("plan.toml", []byte(parts[2]))
			return step
		}
		said := progressLine.ReplaceAllString(r.take(parts[2]), "")
		r.Logf("%s%s", parts[2], said)
		r.seen += said
		if commands, _, showsOutput := strings.Cut(step, "```text\n"); showsOutput {
			return commands + "```text\n" + said + "```\n"
		}
		return step
	})
	if *rewriteGuides {
		check(os.WriteFile(page, []byte(text), 0o666))
	}
}

// take runs a block of commands, does what the guide then asks of a person, and returns what was printed.
func (r *reader) take(commands string) string {
	switch {
	case strings.HasPrefix(commands, "make "): // the programs are built, so only the change of folder is left
		_, folder, _ := strings.Cut(commands, "\ncd ")
		r.folder = r.path(strings.TrimSpace(folder))
		return ""
	case strings.HasPrefix(commands, "facefold open "):
		app := r.serve(commands)
		rateSmiles(app.url, 30)
		app.interrupt()
		return strings.SplitAfter(app.stderr.String(), "Ctrl-C to stop.\n")[0] // the rest comes while one rates
	case strings.HasPrefix(commands, "facefold study "):
		if !*rewriteGuides { // the usual port may be taken
			commands = strings.TrimSpace(commands) + " --listen 0"
		}
		r.study = r.serveStudy(commands)
		return r.study.stderr.String()
	case strings.HasPrefix(commands, "bin/practice participants "):
		said := r.shell(`cd "$CLONE"; ` + strings.Replace(commands, "LINK", r.study.link, 1))
		r.write("norms.csv", bodyOf(http.Get(r.study.ownersPage+"norms.csv")))
		r.study.stop()
		return said
	}
	return r.shell(commands)
}

// shell returns both streams of a script, as a terminal shows them.
func (r *reader) shell(script string) string {
	var said bytes.Buffer
	p := r.command("set -e\n%s", script)
	p.Stdout, p.Stderr = &said, &said
	if err := p.Run(); err != nil {
		r.Fatalf("%s%v\n%s", script, err, &said)
	}
	return said.String()
}

// bodyOf returns that of a response, which must be a success.
func bodyOf(response *http.Response, err error) []byte {
	check(err)
	defer response.Body.Close()
	body := testkit.Must(io.ReadAll(response.Body))
	if response.StatusCode != http.StatusOK {
		panic(fmt.Sprintf("%s: %s", response.Status, body))
	}
	return body
}

// drawnAs returns the face that was drawn under a photo's name. Copies and junk have other names.
func drawnAs(id string) (face drawn.Face, isOriginal bool) {
	faces := drawn.Faces(1000, 1)
	at := slices.IndexFunc(faces, func(face drawn.Face) bool { return face.Name == path.Base(id) })
	if at < 0 {
		return face, false
	}
	return faces[at], true
}

func smileOf(id string) float64 {
	face, _ := drawnAs(id)
	return face.Smile
}

func number(text string) float64 { return testkit.Must(strconv.ParseFloat(text, 64)) }

// rateSmiles asks of the app what its view Rate does, and passes over copies.
func rateSmiles(app string, count int) {
	call := func(name string, request map[string]any) []byte {
		body := bytes.NewReader(testkit.Must(json.Marshal(request)))
		return bodyOf(http.Post(app+"api/"+name+"?folder=0", "application/json", body))
	}
	var passed []workspace.Card
	for rated := 0; rated < count; {
		var dealt struct{ Cards []workspace.Card }
		check(json.Unmarshal(call("next", map[string]any{"count": 1, "holding": passed}), &dealt))
		card := dealt.Cards[0]
		if face, isOriginal := drawnAs(card[0].ID); isOriginal {
			rating := fmt.Sprintf("%.0f", face.Smile)
			call("answer", map[string]any{"number": rated, "card": card, "value": rating})
			rated++
		} else {
			passed = append(passed, card)
		}
	}
}

// namesIn lists the photos in a folder.
func (r *reader) namesIn(folder string) []string {
	return seq.Map(testkit.Must(filepath.Glob(r.path(folder+"/*.jpg"))), filepath.Base)
}

func pickTheBestPhotos(r *reader, page string) {
	r.env = append(r.env, "FACEFOLD_MODELS="+testkit.Shared(r, "models")) // the burst needs the face models
	r.follow(page)
	if best := r.namesIn("best"); len(best) != 10 || stat.Mean(seq.Map(best, smileOf), nil) < 4 {
		r.Errorf("the best are %q, with the smiles %.1f", best, seq.Map(best, smileOf))
	}
}

func runAStudy(r *reader, page string) {
	r.follow(page)
	norms := r.columns("norms.csv")
	if pc := stat.Correlation(seq.Map(norms["score"], number), seq.Map(norms["id"], smileOf), nil); !(pc > 0.9) {
		r.Errorf("the norms have a correlation of %.2f with the smiles", pc)
	}
	raters := r.columns("raters.csv")
	if raters["rater"][0] != "simulated05" || raters["suspect"][0] != "true" || raters["suspect"][1] != "false" {
		r.Errorf("the careless participant is not the one suspect:\n%s", r.text("raters.csv"))
	}
	high, low := seq.Map(r.namesIn("stimuli/top"), smileOf), seq.Map(r.namesIn("stimuli/bottom"), smileOf)
	if len(high) != 8 || len(low) != 8 || slices.Min(high) < slices.Max(low) {
		r.Errorf("the stimuli have the smiles %.1f and %.1f", high, low)
	}
}

func curateADataSet(r *reader, page string) {
	r.follow(page)
	taken := 0
	for _, class := range []string{"glasses", "none"} {
		for _, name := range r.namesIn("clean/" + class) {
			if face, isOriginal := drawnAs(name); !isOriginal || face.Glasses != (class == "glasses") {
				r.Errorf("%s does not belong in clean/%s", name, class)
			}
			taken++
		}
	}
	if labelled := len(r.columns("labels.csv")["id"]); taken <= labelled {
		r.Errorf("%d photos were taken, and %d had a label already", taken, labelled)
	}
}

func repeatThePapers(r *reader, page string) {
	r.unpackThePapersData("practice/papers/")
	r.follow(page)
	// The fourth column is a method's mean error, and the share of faces that a rule names rightly.
	figureOf := func(row string) float64 {
		return number(regexp.MustCompile(`(?m)^` + row + ` +\d+ +\d+ +([\d.]+)`).FindStringSubmatch(r.seen)[1])
	}
	if figureOf("nfme") >= figureOf("lgc") || figureOf("entropy") < 80 {
		r.Error("NFME is not ahead of LGC, or the entropy rule names too few faces")
	}
}

// unpackThePapersData lays the data sets out as their archives do.
// A test takes only a few of the portraits, since embedding them all would take minutes.
func (r *reader) unpackThePapersData(folder string) {
	const fewInAFold = 12
	scut := testkit.Shared(r, "data/scut-fbp5500")
	for fold := 1; fold <= 5; fold++ {
		lines := slices.Collect(strings.Lines(string(read(fmt.Sprintf("%s/folds/test_%d.txt", scut, fold)))))
		lines = seq.Filter(lines, func(line string) bool { return strings.HasPrefix(line, "CM") })
		if !*rewriteGuides {
			lines = lines[:fewInAFold]
		}
		const list = "scut/train_test_files/5_folders_cross_validations_files/cross_validation_%d/test_%[1]d.txt"
		r.write(folder+fmt.Sprintf(list, fold), []byte(strings.Join(lines, "")))
		for _, line := range lines {
			name := strings.Fields(line)[0]
			r.write(folder+"scut/Images/"+name, read(scut+"/Images/"+name))
		}
	}
	check(os.CopyFS(r.path(folder+"orl"), os.DirFS(testkit.Shared(r, "data/orl"))))
}
