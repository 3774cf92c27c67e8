package library

import (
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"os"
	"sync"

	"facefold/internal/atomicfile"
	"facefold/library/internal/catalogue"
	"facefold/library/project"
	"facefold/table"
)

// keptValues are what an open library has computed, by name.
type keptValues struct {
	mutex sync.Mutex
	slots map[string]*keptValue
}

type keptValue struct {
	mutex   sync.Mutex
	isFull  bool
	version any
	value   any
}

func (k *keptValues) slot(name string) *keptValue {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.slots == nil {
		k.slots = map[string]*keptValue{}
	}
	if k.slots[name] == nil {
		k.slots[name] = &keptValue{}
	}
	return k.slots[name]
}

// Keep returns what compute last returned for that name on this library, if the version is still the same.
// Otherwise it calls compute. The version must be comparable, and may be nil. A failure is not kept.
func Keep[Value any](l *Library, name string, version any, compute func() (Value, error)) (Value, error) {
	slot := l.kept.slot(name)
	slot.mutex.Lock()
	defer slot.mutex.Unlock()
	if slot.isFull && slot.version == version {
		return slot.value.(Value), nil
	}
	value, err := compute()
	if err == nil {
		slot.isFull, slot.version, slot.value = true, version, value
	}
	return value, err
}

// DecisionsVersion changes whenever the projects' decisions of some kinds do, whoever changes them.
func (l *Library) DecisionsVersion(kinds ...project.Kind) (version string) {
	for _, a := range l.projects {
		for _, kind := range kinds {
			digest, _ := atomicfile.Digest(kind.In(a.Folder)) // a missing file has none
			version += digest + ","
		}
	}
	return version
}

// TableVersion changes whenever a table does. It serves as a version for [Keep].
// A source that has a method Version is taken at its word, which spares a look at each cell.
func TableVersion(source table.Source) string {
	if known, knowsIt := source.(interface{ Version() string }); knowsIt {
		return known.Version()
	}
	content := source.Content()
	if !content.IsFile() {
		return fmt.Sprint(content.Name, " ", hashCells(content.Result))
	}
	if stamp := catalogue.StampOf(content.Name); stamp != 0 {
		return fmt.Sprint(content.Name, " ", stamp)
	}
	// A pipe can be read only once.
	if info, err := os.Stat(content.Name); err == nil && info.Mode().IsRegular() {
		if digest, err := atomicfile.Digest(content.Name); err == nil {
			return content.Name + " " + digest
		}
	}
	return rand.Text()
}

var cellSeed = maphash.MakeSeed()

func hashCells(cells table.Result) uint64 {
	var hash maphash.Hash
	hash.SetSeed(cellSeed)
	for _, column := range cells.Columns {
		hash.WriteString(column.Name)
		for _, text := range column.Text {
			hash.WriteString(text)
			hash.WriteByte(0)
		}
		numbers, _ := binary.Append(nil, binary.NativeEndian, column.Numbers) // they have a fixed size
		lists, _ := binary.Append(nil, binary.NativeEndian, column.Lists.Data)
		hash.Write(numbers)
		hash.Write(lists)
	}
	return hash.Sum64()
}
