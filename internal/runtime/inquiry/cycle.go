package inquiry

import (
	"fmt"
	"slices"
	"strings"
)

// cycle returns ranks of which each waits for the next and the last for the
// first, or nil. A wait that any rank can end is part of none.
func (j *job) cycle() []int {
	const onPath, cleared = 1, 2
	states, path := map[int]int{}, []int(nil)
	var visit func(rank int) []int
	visit = func(rank int) []int {
		switch states[rank] {
		case onPath:
			return path[slices.Index(path, rank):]
		case cleared:
			return nil
		}
		states[rank], path = onPath, append(path, rank)
		for _, item := range j.items(rank) {
			if !item.Value.Awaited {
				continue
			}
			for _, next := range j.needs(item.Value) {
				if cycle := visit(next); cycle != nil {
					return cycle
				}
			}
		}
		states[rank], path = cleared, path[:len(path)-1]
		return nil
	}
	for rank := range j.ranks {
		if cycle := visit(rank); cycle != nil {
			return cycle
		}
	}
	return nil
}

// CycleText words a cycle, and leaves out the middle of a long one.
func CycleText(cycle []int) string {
	const maxShown = 12
	var steps []string
	for i, rank := range append(slices.Clip(cycle), cycle[0]) {
		switch {
		case i < maxShown-2 || i >= len(cycle)-1:
			steps = append(steps, fmt.Sprint(rank))
		case i == maxShown-2:
			steps = append(steps, "...")
		}
	}
	return "rank " + strings.Join(steps, " -> ")
}
