package tests

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"io"
	"os"
	"strings"

	"facefold/internal/seq"
	"facefold/internal/testkit"
)

const studyCommand = "facefold study photos --encoder pixels --plan plan.toml --ratings answers.csv"

// runningStudy is a facefold study, and the two addresses that it printed.
type runningStudy struct {
	*process
	link, ownersPage string
}

// startStudy takes the participants' port, where 0 is any.
func (u *user) startStudy(port string) *runningStudy {
	u.Helper()
	return u.serveStudy(studyCommand + " --listen " + port)
}

// serveStudy starts a command, and waits for the addresses that it prints.
func (u *user) serveStudy(line string) *runningStudy {
	u.Helper()
	s := &runningStudy{process: u.command("exec %s", line)}
	s.Stderr = nil
	messages := testkit.Must(s.StderrPipe())
	check(s.Start())
	u.Cleanup(func() { _ = s.Wait() }) // the test's context has ended it by then
	for lines := bufio.NewScanner(io.TeeReader(messages, &s.stderr)); lines.Scan(); {
		switch title, address, _ := strings.Cut(lines.Text(), ": "); title {
		case "Participants":
			s.link = address
		case "Your page":
			s.ownersPage = strings.TrimSpace(address)
			go func() { _, _ = io.Copy(io.Discard, messages) }()
			return s
		}
	}
	u.Fatalf("the study printed no addresses:\n%s", &s.stderr)
	return nil
}

func (s *runningStudy) port() string { return strings.Split(strings.Split(s.link, ":")[2], "/")[0] }

func (s *runningStudy) kill() {
	check(s.Process.Kill())
	_ = s.Wait()
}

func (s *runningStudy) stop() {
	check(s.Process.Signal(os.Interrupt))
	check(s.Wait())
}

// studyRows returns each row of a table by column.
func (u *user) studyRows(name string) []map[string]string {
	records := testkit.Must(csv.NewReader(bytes.NewReader(read(u.path(name)))).ReadAll())
	return seq.Map(records[1:], func(record []string) map[string]string {
		row := map[string]string{}
		for j, heading := range records[0] {
			row[heading] = record[j]
		}
		return row
	})
}

func (u *user) studyColumn(name, heading string) []string {
	return seq.Map(u.studyRows(name), func(row map[string]string) string { return row[heading] })
}
