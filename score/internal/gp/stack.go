package gp

import (
	"math"
	"slices"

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
	last            int
}

// NewStack keeps the tasks' groups, so their numbers must mean the same in all.
func NewStack(tasks []Observations) Stack {
	var all Observations
	var task, row []int
	for t, o := range tasks {
		all.Items = append(all.Items, o.Items...)
		all.Y = matrix.Column(append(all.Y.Data, o.Y.Data...))
		all.Noise = append(all.Noise, o.Noise...)
		all.Groups = append(all.Groups, o.Groups...)
		task = append(task, slices.Repeat([]int{t}, o.Len())...)
		row = append(row, seq.UpTo(o.Len())...)
	}
	order := seq.Order(all.Len(), func(a, b int) int { return all.Items[a] - all.Items[b] })
	s := Stack{Observations: all.Subset(order), Task: seq.At(task, order), Row: seq.At(row, order)}
	s.Place, s.Distinct = seq.Index(s.Items)
	s.last = len(tasks) - 1
	return s
}

// TaskCovariance says how tasks go together. Their values have the covariance Signal ⊗ K + Own ⊗ I,
// which is intrinsic coregionalisation (Bonilla, Chai and Williams 2008).
type TaskCovariance struct {
	// Signal is that of what the features explain, and Own that of what they miss about one item.
	Signal, Own matrix.F64
}

// sharedSD scales the part of an observation's noise that other tasks can share. Noise past the usual is its alone.
func (s Stack) sharedSD(i int) float64 { return math.Sqrt(min(s.Noise[i], 1)) }

// ownShare is the factor of Own in the covariance of two observations of one item.
func (s Stack) ownShare(i, j int) float64 {
	if i == j {
		return s.Noise[i]
	}
	return s.sharedSD(i) * s.sharedSD(j)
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
	return newSystem(a, ones, s.Y)
}

// Gradient turns that of [System.Gradient] into the log evidence's gradient in the two matrices.
func (s Stack) Gradient(kernel, w matrix.F64) TaskCovariance {
	tasks := s.last + 1
	g := TaskCovariance{matrix.New[float64](tasks, tasks), matrix.New[float64](tasks, tasks)}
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
