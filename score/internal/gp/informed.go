package gp

import (
	"cmp"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/stats"
)

// Informed is what the ratings of an item in related tasks, and those of its family, tell of the part that the
// features miss.
type Informed struct {
	Item int
	// Shift is added to each of the regressor's means.
	Shift []float64
	// Variance is that of a rating of the item, noise included.
	Variance float64
	// OnlyFamily is set if no task has rated the item itself.
	OnlyFamily bool
}

// informed predicts a rating in the last task, for each item that has none there and that was observed,
// itself or through a family that has something in common.
// Its covariance with that family's observations has terms from Own and Family, which the regressor lacks.
func (s solvedStack) informed(familyOf map[int]int, similaritiesOf func(items []int) matrix.F64) (all []Informed) {
	const batch = 256
	rowsOfItem, rowsOfFamily := rowsByKey(s.Items), rowsByKey(s.families)
	familiesShare := s.covariance.Family.Rows > 0 && s.covariance.Family.At(s.last, s.last) > 0
	var lacking []int
	for item, family := range familyOf {
		isRated := slices.ContainsFunc(rowsOfItem[item], func(row int) bool { return s.Task[row] == s.last })
		if !isRated && (rowsOfItem[item] != nil || familiesShare && rowsOfFamily[family] != nil) {
			lacking = append(lacking, item)
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	slices.SortFunc(lacking, func(a, b int) int { return cmp.Or(familyOf[a]-familyOf[b], a-b) })

	// The last task's covariance with each is split into what a family shares, and what only the item itself does.
	shared, apart := make([]float64, s.last+1), slices.Clone(s.covariance.Own.Row(s.last))
	if s.covariance.Family.Rows > 0 {
		shared = s.covariance.Family.Row(s.last)
	}
	linalg.Axpy(-1, shared, apart)

	loss := NewBlockTriangular(s.byItem.root)
	for items := range slices.Chunk(lacking, batch) {
		similarities := similaritiesOf(items)
		whitened := loss.Times(similarities)
		var ofFamily terms
		for k, item := range items {
			if k == 0 || familyOf[item] != familyOf[items[k-1]] {
				ofFamily = s.termsOf(rowsOfFamily[familyOf[item]], shared)
			}
			sum := terms{whitened: whitened.Row(k)}
			sum.constant = linalg.Dot(s.byItem.beta.Data, similarities.Row(k)) - s.byRow.constantSD
			sum.add(1, ofFamily)
			sum.add(1, s.termsOf(rowsOfItem[item], apart))
			variance := 1 + s.covariance.Own.At(s.last, s.last)
			variance += stats.Square(sum.constant) - linalg.Dot(sum.whitened, sum.whitened)
			all = append(all, Informed{item, []float64{sum.shift}, max(variance, 0), rowsOfItem[item] == nil})
		}
	}
	return all
}

func rowsByKey(keys []int) map[int][]int {
	rows := map[int][]int{}
	for row, key := range keys {
		rows[key] = append(rows[key], row)
	}
	return rows
}

// terms are the parts of a prediction that are linear in its covariance with the observations.
type terms struct {
	shift, constant float64
	whitened        []float64
}

func (t *terms) add(weight float64, other terms) {
	t.shift += weight * other.shift
	t.constant += weight * other.constant
	linalg.Axpy(weight, other.whitened, t.whitened)
}

// termsOf takes the covariance that a rating's deviation has with that of some observations, by their task.
func (s solvedStack) termsOf(rows []int, byTask []float64) terms {
	sum := terms{whitened: make([]float64, s.byRow.root.Rows)}
	for _, j := range rows {
		covariance := byTask[s.Task[j]] * s.SharedSD(j)
		sum.add(covariance, terms{s.byRow.alpha.Data[j], s.byRow.beta.Data[j], s.byRow.root.Col(j)})
	}
	return sum
}

// similarities returns the kernel between some items and the stack's. gram has the rows of the stack's own.
func (s Stack) similarities(in Inputs, kernel *KernelBasis, gram matrix.F64, items []int) matrix.F64 {
	rows := matrix.New[float64](len(items), gram.Cols)
	var unknown []int
	for k, item := range items {
		if place, known := slices.BinarySearch(s.Distinct, item); known {
			copy(rows.Row(k), gram.Row(place))
		} else {
			unknown = append(unknown, k)
		}
	}
	if len(unknown) == 0 {
		return rows
	}
	computed := kernel.Matrix(in.Gather(seq.At(items, unknown)))
	for i, k := range unknown {
		copy(rows.Row(k), computed.Row(i))
	}
	return rows
}
