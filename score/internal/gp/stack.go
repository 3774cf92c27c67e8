package gp

import (
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
)

// Stack is the observations of several tasks as one list, in the order of their items.
// Each task has one output. The last task is the one that is predicted.
type Stack struct {
	Observations
	// Task and Row say where each observation came from.
	Task, Row []int
	// Distinct lists the items once each, and Place gives each observation's place in it.
	Distinct, Place []int
	families        []int
	last            int
}

// Grouping numbers two kinds of set of items, over all the tasks.
type Grouping struct {
	// GroupOf gives the items that are held out together. To be safe, a group may take in some that are only similar.
	GroupOf map[int]int
	// FamilyOf gives those that show one thing, such as a person, and so deviate from their features alike.
	// A family's rated members lie in one group, and it may have unrated ones.
	FamilyOf map[int]int
}

// NewStack replaces the tasks' own groups with those of the grouping.
func NewStack(tasks []Observations, grouping Grouping) Stack {
	var all Observations
	var task, row []int
	for t, o := range tasks {
		all.Items = append(all.Items, o.Items...)
		all.Y = matrix.Column(append(all.Y.Data, o.Y.Data...))
		all.Noise = append(all.Noise, o.Noise...)
		task = append(task, slices.Repeat([]int{t}, o.Len())...)
		row = append(row, seq.UpTo(o.Len())...)
	}
	all.Groups = seq.Map(all.Items, func(item int) int { return grouping.GroupOf[item] })
	order := seq.Order(all.Len(), func(a, b int) int { return all.Items[a] - all.Items[b] })
	s := Stack{Observations: all.Subset(order), Task: seq.At(task, order), Row: seq.At(row, order)}
	s.Place, s.Distinct = seq.Index(s.Items)
	s.families = seq.Map(s.Items, func(item int) int { return grouping.FamilyOf[item] })
	s.last = len(tasks) - 1
	return s
}

// TaskCovariance says how tasks go together. Their values have the covariance Signal ⊗ K + Own ⊗ I + Family ⊗ F,
// which is intrinsic coregionalisation (Bonilla, Chai and Williams 2008). F marks two different items of one family.
type TaskCovariance struct {
	// Signal is that of what the features explain, and Own that of what they miss about one item.
	Signal, Own matrix.F64
	// Family is the part of Own that a family has in common. It may be empty for none.
	Family matrix.F64
}

// Scale multiplies all three by a factor, in place.
func (c TaskCovariance) Scale(factor float64) {
	for _, part := range []matrix.F64{c.Signal, c.Own, c.Family} {
		linalg.Scale(factor, part.Data)
	}
}

// ownShare is the factor of Own in the covariance of two observations of one item, or of Family within a family.
func (s Stack) ownShare(i, j int) float64 {
	if i == j {
		return s.Noise[i]
	}
	return s.SharedSD(i) * s.SharedSD(j)
}

// Factorize takes the kernel among the distinct items. The last task's constant is integrated out,
// and the other tasks' constants have the given variance.
func (s Stack) Factorize(kernel matrix.F64, c TaskCovariance, constantVariance float64) (System, error) {
	a := matrix.New[float64](s.Len(), s.Len())
	ones := matrix.New[float64](s.Len(), 1)
	for i, task := range s.Task {
		constants := make([]float64, s.last+1)
		if task == s.last {
			ones.Data[i] = 1
		} else {
			constants[task] = constantVariance
		}
		row, similarities, signal := a.Row(i), kernel.Row(s.Place[i]), c.Signal.Row(task)
		for j := i; j < s.Len(); j++ { // the upper triangle is enough
			row[j] = signal[s.Task[j]]*similarities[s.Place[j]] + constants[s.Task[j]]
		}
		for j := i; j < s.Len() && s.Place[j] == s.Place[i]; j++ {
			row[j] += c.Own.At(task, s.Task[j]) * s.ownShare(i, j)
		}
	}
	if c.Family.Rows > 0 {
		s.addFamilies(a, c.Family)
	}
	return newSystem(a, ones, s.Y)
}

// addFamilies adds what the items of each family have in common to the upper triangle of a.
func (s Stack) addFamilies(a, family matrix.F64) {
	InFamilies(s.families, func(i, j int) {
		if s.Place[j] != s.Place[i] {
			a.Row(i)[j] += family.At(s.Task[i], s.Task[j]) * s.ownShare(i, j)
		}
	})
}

// InFamilies takes each row's family, and visits each two rows of one family, the upper first.
func InFamilies(familyOf []int, visit func(i, j int)) {
	_, families := seq.Group(familyOf)
	for _, rows := range families {
		for at, i := range rows {
			for _, j := range rows[at+1:] {
				visit(i, j)
			}
		}
	}
}

// Gradient turns that of [System.Gradient] into the log evidence's gradient in Signal and Own.
func (s Stack) Gradient(kernel, w matrix.F64) TaskCovariance {
	tasks := s.last + 1
	g := TaskCovariance{Signal: matrix.New[float64](tasks, tasks), Own: matrix.New[float64](tasks, tasks)}
	for i, task := range s.Task {
		similarities, signal, own := kernel.Row(s.Place[i]), g.Signal.Row(task), g.Own.Row(task)
		for j, weight := range w.Row(i) {
			signal[s.Task[j]] += weight * similarities[s.Place[j]] / 2
			if s.Place[j] == s.Place[i] {
				own[s.Task[j]] += weight * s.ownShare(i, j) / 2
			}
		}
	}
	return g
}
