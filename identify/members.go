package identify

import (
	"cmp"
	"context"
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/neighbors"
)

// A roster gives each face its place, once the groups are known.
type roster struct {
	*linkage
	people    []int // the groups that have several faces, or a name
	everyone  int   // counts the lone faces too
	priorOdds float64
	kept      map[int][]int // the faces of each of the people
	chances   []float64
}

// members keeps a face in its group, or puts a lone one in the nearest, if it more likely belongs there than not.
func (l *linkage) members(ctx context.Context) ([]Member, error) {
	const mostOdds = 20
	groups := l.groups()
	r := roster{linkage: l, everyone: len(groups), kept: map[int][]int{}, chances: make([]float64, l.z.Rows)}
	r.people = seq.Filter(groups, l.isPerson)
	alone := len(groups) - len(r.people)
	r.priorOdds = min(max(float64(l.z.Rows-alone)/float64(alone+1), 1), mostOdds)

	var contested []int
	for row, group := range l.owners() {
		switch {
		case l.names[row] != "":
			r.keep(row, group, 1)
		case l.clusters[group].name != "" || !l.isPerson(group):
			contested = append(contested, row)
		default:
			r.offer(row, group, 0)
		}
	}
	if err := r.settle(ctx, contested); err != nil {
		return nil, err
	}
	for group := range r.kept {
		r.temper(group)
	}
	return r.numbered(), nil
}

// temper lowers the chances of a group's faces as far as they are in a crowd. The metric was learned from these very
// groups, and so bears out two lookalikes that were joined by luck. The plain features are an independent judge.
func (r *roster) temper(group int) {
	rows := r.kept[group]
	if len(rows) < 2 {
		return
	}
	faces := unitRows(r.plain.Gather(rows))
	mean := columnMeans(faces)
	for i, row := range rows {
		shared := r.doubts[row].shared(r.clusters[group].doubt)
		if shared == 0 || r.names[row] != "" {
			continue
		}
		others := slices.Clone(mean)
		linalg.Axpy(-1/float32(len(rows)), faces.Row(i), others)
		normalise(others)
		score := fisher(float64(linalg.Dot(faces.Row(i), others)))
		crowd := newStrangerLaw(fisher(float64(strangerMean+shared/crowdingWeight)), strangerScale)
		odds := r.priorOdds * math.Exp(crowd.logOdds(score, r.everyone))
		excess := max(r.chances[row]-odds/(1+odds), 0)
		r.chances[row] -= excess * float64(min(shared/fullCrowding, 1))
	}
}

func (l *linkage) isPerson(group int) bool {
	return l.clusters[group].size > 1 || l.clusters[group].name != ""
}

// settle places the faces that several people may claim. A lone face goes to the likeliest of the nearest.
// A face in a named group has other names for rivals, since those stay apart however alike they look.
func (r *roster) settle(ctx context.Context, rows []int) error {
	const mostRivals = 3
	if len(rows) == 0 || len(r.people) == 0 {
		return nil
	}
	means := unitRows(r.means.Gather(r.people))
	lists, err := neighbors.Query(ctx, means, r.z.Gather(rows), min(mostRivals, len(r.people)))
	if err != nil {
		return err
	}
	for i, row := range rows {
		places, _ := lists.Row(i)
		nearest := seq.Map(places, func(place int32) int { return r.people[place] })
		group := r.find(row)
		if r.isPerson(group) {
			nearest = seq.Filter(nearest, func(other int) bool { return r.clusters[other].name != "" })
		} else {
			group = slices.MaxFunc(nearest, func(a, b int) int { return cmp.Compare(r.odds(row, a), r.odds(row, b)) })
		}
		rivals := 0.0
		for _, other := range nearest {
			if other != group {
				rivals += r.odds(row, other)
			}
		}
		r.offer(row, group, rivals)
	}
	return nil
}

// odds weighs "the face shows this group's person" against "it shows nobody else here".
func (r *roster) odds(row, group int) float64 {
	face := r.face(r.z, row)
	others := &r.clusters[group]
	if r.find(row) == group {
		others = others.without(&face)
	}
	likeness := face.likeness(others)
	if !face.mayJoin(others, likeness) {
		return 0
	}
	const telling = 1.0 // of two scores above this, the higher shows no more than the light or the pose
	score := min(fisher(float64(likeness)), telling)
	return r.priorOdds * math.Exp(r.law.logOdds(score, r.everyone))
}

// offer puts a face in a group if that is likelier than all else. rivals sums the odds of other groups.
func (r *roster) offer(row, group int, rivals float64) {
	if odds := r.odds(row, group); odds >= 1+rivals {
		r.keep(row, group, odds/(1+rivals+odds))
	}
}

func (r *roster) keep(row, group int, chance float64) {
	r.kept[group] = append(r.kept[group], row)
	r.chances[row] = chance
	// The other faces of this photo must now find the place taken.
	if photo := r.photos[row]; r.facesIn[photo] > 1 {
		if r.clusters[group].photos == nil {
			r.clusters[group].photos = map[int]bool{}
		}
		r.clusters[group].photos[photo] = true
	}
}

// numbered leaves out a group without a name that has come down to one photo.
func (r *roster) numbered() []Member {
	people := seq.Filter(r.people, func(group int) bool {
		photos := seq.Distinct(seq.At(r.photos, r.kept[group]))
		return len(photos) > 1 || r.clusters[group].name != ""
	})
	slices.SortFunc(people, func(a, b int) int {
		bySize := cmp.Compare(len(r.kept[b]), len(r.kept[a]))
		if bySize != 0 {
			return bySize
		}
		return cmp.Compare(slices.Min(r.kept[a]), slices.Min(r.kept[b]))
	})
	all := slices.Repeat([]Member{{Person: -1, Confidence: math.NaN()}}, r.z.Rows)
	for person, group := range people {
		for _, row := range r.kept[group] {
			all[row] = Member{Person: person, Confidence: r.chances[row]}
		}
	}
	return all
}
