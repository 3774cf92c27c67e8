package facefold

import (
	"cmp"
	"slices"

	"facefold/internal/condition"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/library/project"
)

// Review is a grouping of faces as it stands with what a person has decided, also since it was made.
type Review struct {
	// Named has the people with a name, and Unnamed the other groups. In each, the one with the most faces is first.
	Named, Unnamed []Person
	// Alone has the faces that join nobody, and Hidden those that a person has called strangers.
	Alone, Hidden []int
}

// Person is the faces of one person, as items, from the surest to the least sure.
type Person struct {
	Name string
	// Confirmed have the name from a person. Proposed are facefold's guesses.
	Confirmed, Proposed []int
}

// Review reads the project's decisions anew, and groups nothing, so it is quick.
func (p *People) Review(lib *library.Library) (*Review, error) {
	given, err := namesInProject(lib, p.Items)
	if err != nil {
		return nil, err
	}
	exclusions, err := lib.Decided(p.Items, project.Exclusions)
	if err != nil {
		return nil, err
	}
	faces := p.Items.Usable()
	slices.SortStableFunc(faces, func(a, b int) int {
		return cmp.Compare(p.Members[b].Confidence, p.Members[a].Confidence)
	})
	groupNames := seq.Map(p.Groups(), func(items []int) string { return commonestName(seq.At(given, items)) })
	r := &Review{}
	named := map[string]*Person{}
	unnamed := make([]Person, len(groupNames))
	personCalled := func(name string) *Person {
		key := condition.Key(name)
		if named[key] == nil {
			named[key] = &Person{Name: name}
		}
		return named[key]
	}
	for _, face := range faces {
		group := p.Members[face].Person
		switch {
		case given[face] != "":
			person := personCalled(given[face])
			person.Confirmed = append(person.Confirmed, face)
		case isAmongNames(project.Anyone, exclusions[face]):
			r.Hidden = append(r.Hidden, face)
		case group < 0 || isAmongNames(cmp.Or(groupNames[group], project.Unnamed), exclusions[face]):
			r.Alone = append(r.Alone, face)
		case groupNames[group] != "":
			person := personCalled(groupNames[group])
			person.Proposed = append(person.Proposed, face)
		default:
			unnamed[group].Proposed = append(unnamed[group].Proposed, face)
		}
	}
	for _, person := range named {
		r.Named = append(r.Named, *person)
	}
	r.Unnamed = seq.Filter(unnamed, func(person Person) bool { return person.Proposed != nil })
	slices.SortFunc(r.Named, largestFirst)
	slices.SortStableFunc(r.Unnamed, largestFirst)
	return r, nil
}

func largestFirst(a, b Person) int {
	size := func(p Person) int { return len(p.Confirmed) + len(p.Proposed) }
	return cmp.Or(size(b)-size(a), cmp.Compare(a.Name, b.Name))
}

// commonestName passes over the empty ones.
func commonestName(names []string) (commonest string) {
	counts := map[string]int{}
	for _, name := range names {
		if name == "" {
			continue
		}
		counts[name]++
		if counts[name] > counts[commonest] {
			commonest = name
		}
	}
	return commonest
}

func isAmongNames(name string, names []string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return condition.Key(other) == condition.Key(name) })
}
