package tests

import (
	"encoding/binary"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"facefold/internal/testkit"
)

// files holds the content of each file by its path under the user's folder. A link's content is its target.
type files map[string]string

const linkTo = "a link to "

func isLink(content string) bool { return strings.HasPrefix(content, linkTo) }

func (u *user) files() files {
	all := files{}
	check(filepath.WalkDir(u.folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name := testkit.Must(filepath.Rel(u.folder, path))
		if target, err := os.Readlink(path); err == nil {
			all[name] = linkTo + target
		} else {
			all[name] = string(read(path))
		}
		return nil
	}))
	return all
}

func (f files) without(isLeftOut func(name string) bool) files {
	rest := maps.Clone(f)
	maps.DeleteFunc(rest, func(name, _ string) bool { return isLeftOut(name) })
	return rest
}

func (f files) in(folder string) files {
	return f.without(func(name string) bool { return !strings.HasPrefix(name, folder+"/") })
}

// visible leaves out facefold's drafts, locks and records.
func (f files) visible() files {
	return f.without(func(name string) bool { return strings.Contains("/"+name, "/.") })
}

// marks returns a visible file for each mark that one holds.
func (f files) marks() map[string]string {
	found := map[string]string{}
	for name, content := range f.visible() {
		for _, mark := range markPattern.FindAllString(content, -1) {
			found[mark] = name
		}
	}
	return found
}

// differences lists the files that came, went or changed.
func differences(before, after files) (names []string) {
	both := maps.Clone(before)
	maps.Copy(both, after)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		old, wasThere := before[name]
		if now, isThere := after[name]; old != now || wasThere != isThere {
			names = append(names, name)
		}
	}
	return names
}

// ending is how a process ended.
type ending struct {
	status int
	stderr string
}

const (
	killed = -1 // as a status
	never  = 0  // as a number of changes
)

// runAndKill kills facefold once it has made, renamed or removed so many files in some folders.
// A kill at a random time would nearly always come before its first change or after its last.
func (u *user) runAndKill(changes int, folders []string, line string) ending {
	p := u.command("exec facefold %s", line)
	if changes == never {
		_ = p.Run() // the status says enough
		return ending{p.ProcessState.ExitCode(), p.stderr.String()}
	}
	descriptor := testkit.Must(unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK))
	events := os.NewFile(uintptr(descriptor), "events")
	defer events.Close()
	for _, folder := range folders {
		testkit.Must(unix.InotifyAddWatch(descriptor, u.path(folder), unix.IN_CREATE|unix.IN_MOVED_TO|unix.IN_DELETE))
	}
	check(p.Start())
	go func() {
		buffer := make([]byte, 1<<16)
		for changes > 0 {
			size, err := events.Read(buffer)
			if err != nil {
				return // the process has ended
			}
			changes -= countEvents(buffer[:size])
		}
		_ = p.Process.Kill()
	}()
	_ = p.Wait()
	return ending{p.ProcessState.ExitCode(), p.stderr.String()}
}

// countEvents steps through what inotify gave. Each event's header ends with the length of the name that follows.
func countEvents(events []byte) (count int) {
	for ; len(events) > 0; count++ {
		nameLength := binary.NativeEndian.Uint32(events[unix.SizeofInotifyEvent-4:])
		events = events[unix.SizeofInotifyEvent+nameLength:]
	}
	return count
}
