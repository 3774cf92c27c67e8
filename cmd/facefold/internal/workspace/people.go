package workspace

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"facefold"
	"facefold/internal/condition"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/library/project"
)

// People is a [facefold.Review] by keys.
type People struct {
	// IsReady is false until the faces have been grouped.
	IsReady bool     `json:"isReady"`
	Named   []Person `json:"named"`
	Unnamed []Person `json:"unnamed"`
	Alone   []Key    `json:"alone"`
	Hidden  []Key    `json:"hidden"`
}

// Person is a [facefold.Person] by keys.
type Person struct {
	Name      string `json:"name"`
	Confirmed []Key  `json:"confirmed"`
	Proposed  []Key  `json:"proposed"`
}

// groupPeople has no result if no photo has a face.
func (e *edition) groupPeople() outcome[*facefold.People] {
	version := "of " + e.faces.DecisionsVersion(project.Names, project.Exclusions)
	return e.people.want(e, version, func(ctx context.Context) (*facefold.People, error) {
		return facefold.GroupPeople(ctx, e.faces, facefold.PeopleRequest{Seed: e.request.Learn.Settings.Seed})
	})
}

// People returns the latest grouping, with every decision since. If there are any, it starts the next.
func (w *Workspace) People() (People, error) {
	return with(w, func(e *edition) (People, error) {
		grouping := e.groupPeople()
		if grouping.result == nil && isFaceless(grouping.err) {
			return People{IsReady: true}, nil
		} else if grouping.result == nil {
			return People{}, grouping.err
		}
		review, err := grouping.result.Review(e.faces)
		if err != nil {
			return People{}, err
		}
		keysOf := func(faces []int) []Key {
			return seq.Map(faces, func(face int) Key { return keyIn(grouping.result.Items, face) })
		}
		personOf := func(p facefold.Person) Person {
			return Person{Name: p.Name, Confirmed: keysOf(p.Confirmed), Proposed: keysOf(p.Proposed)}
		}
		people := People{IsReady: true, Alone: keysOf(review.Alone), Hidden: keysOf(review.Hidden)}
		people.Named, people.Unnamed = seq.Map(review.Named, personOf), seq.Map(review.Unnamed, personOf)
		return people, nil
	})
}

func isFaceless(err error) bool { return errors.Is(err, library.ErrNoneUsable) }

// Naming says which faces show a person, and which do not. Without a name, it takes faces out of an unnamed group.
type Naming struct {
	Name      string
	Is, IsNot []Key
	// Renames is set if Is has all of a person's faces. The name then stands as it was typed.
	Renames bool
}

// Name stores a naming. The faces of one name are one person, so it also merges.
func (w *Workspace) Name(ctx context.Context, action Action, n Naming) error {
	if n.Name == "" && n.Is == nil {
		return w.decide(ctx, action, ruling{kind: project.Exclusions, value: project.Unnamed, keys: n.IsNot})
	}
	name, err := w.spelling(ctx, "person", n.Name)
	if err != nil {
		return err
	}
	if facefold.IsUnnamed(name) || condition.Key(name) == project.Anyone {
		return fmt.Errorf("%q would read as no name: hide the faces of strangers instead", name)
	}
	if n.Renames {
		name = strings.Join(strings.Fields(n.Name), " ")
	}
	return w.decide(ctx, action,
		ruling{kind: project.Names, value: name, keys: n.Is},
		ruling{kind: project.Names, withdraw: true, keys: n.IsNot},
		ruling{kind: project.Exclusions, value: name, keys: n.IsNot})
}

// Hide calls some faces strangers, and takes any name from them. With isHidden false it brings them back.
func (w *Workspace) Hide(ctx context.Context, action Action, faces []Key, isHidden bool) error {
	rulings := []ruling{{kind: project.Exclusions, value: project.Anyone, keys: faces, withdraw: !isHidden}}
	if isHidden {
		rulings = append(rulings, ruling{kind: project.Names, withdraw: true, keys: faces})
	}
	return w.decide(ctx, action, rulings...)
}
