package cabi

import (
	"cmp"

	"github.com/gomca/gomca/internal/objects/comm"
)

type group struct {
	*comm.Group
	session *session // that it derives from, if any
}

var groups = table[group]{kind: groupKind}

func init() { groups.define(mpiGroupEmpty, &group{Group: comm.EmptyGroup}) }

func newGroup(inner *comm.Group, s *session, out *handle) error {
	*out = mpiGroupEmpty
	if inner.Size() > 0 {
		*out = groups.add(&group{inner, s})
	}
	return nil
}

func groupSize(g *group, size *int32) error {
	*size = int32(g.Size())
	return nil
}

func groupRank(g *group, rank *int32) error {
	*rank = int32(g.Rank())
	return nil
}

func groupCompare(a, b *group, result *int32) error {
	*result = mpiIdent + int32(a.Compare(b.Group))
	return nil
}

func groupTranslateRanks(from *group, n int, ranks list, to *group, out list) error {
	var r reader
	translated, err := from.Translate(r.ints(ranks, n), to.Group)
	return cmp.Or(r.err, err, out.store(translated, n))
}

func combineGroups(combine func(a, b *comm.Group) *comm.Group, a, b *group, out *handle) error {
	return newGroup(combine(a.Group, b.Group), cmp.Or(a.session, b.session), out)
}

type selection func(*comm.Group, []int) (*comm.Group, error)

func (choose selection) from(g *group, ranks []int, fault error, out *handle) error {
	inner, err := choose(g.Group, ranks)
	err = cmp.Or(fault, err)
	if err != nil {
		return err
	}
	return newGroup(inner, g.session, out)
}

func selectRanks(choose selection, g *group, n int, list list, out *handle) error {
	var r reader
	ranks := r.ints(list, n)
	return choose.from(g, ranks, r.err, out)
}

func selectRanges(choose selection, g *group, n int, list list, out *handle) error {
	ranges, err := checked[[3]int32](list.at, n)
	var ranks []int
	for i := 0; i < len(ranges) && err == nil; i++ {
		ranks, err = g.AppendRange(ranks, int(ranges[i][0]), int(ranges[i][1]), int(ranges[i][2]))
	}
	return choose.from(g, ranks, err, out)
}

// groupFree takes MPI_GROUP_EMPTY too, since the constructors return it.
func groupFree(ref *handle) error {
	if *ref == mpiGroupEmpty {
		*ref = mpiGroupNull
		return nil
	}
	return groups.free(ref)
}
