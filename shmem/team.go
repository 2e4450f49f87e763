package shmem

import "github.com/gomca/gomca/internal/objects/oshmem"

// Team is an ordered set of PEs, of which this is one. A nil one stands for a team
// that this PE is not in.
type Team oshmem.Team

func (t *Team) core() *oshmem.Team { return (*oshmem.Team)(t) }

// PE is this PE's number in the team, or -1 if the team is nil or destroyed.
func (t *Team) PE() int { return t.core().PE() }

// NPEs is the size of the team, or -1 if it is nil or destroyed.
func (t *Team) NPEs() int { return t.core().NPEs() }

// Translate gives the number in other of a PE of t, or -1 if it has none.
func (t *Team) Translate(pe int, other *Team) int { return t.core().Translate(pe, other.core()) }

// SplitStrided returns the team of t's PEs start, start+stride and so on, size in
// all. Every PE of t calls it, and those that are left out get nil.
func (t *Team) SplitStrided(start, stride, size int) (*Team, error) {
	part, err := t.core().SplitStrided(oshmem.Members{Start: start, Stride: stride, Size: size})
	return (*Team)(part), err
}

// Split2D lays t out in rows of xrange PEs, of which the last may be short, and
// returns this PE's row and its column. Every PE of t calls it.
func (t *Team) Split2D(xrange int) (row, column *Team, err error) {
	x, y, err := t.core().Split2D(xrange)
	return (*Team)(x), (*Team)(y), err
}

// Sync waits until every PE of the team has called it. It makes plain stores
// visible, and does not wait for puts or atomics.
func (t *Team) Sync() error { return t.core().Sync() }

// Barrier is a Quiet of the default context, and then a Sync.
func (t *Team) Barrier() error { return t.core().Barrier() }

// Destroy releases a team that came from a split, and the contexts made from it.
func (t *Team) Destroy() error { return t.core().Destroy() }
