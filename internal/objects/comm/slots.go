package comm

import (
	"fmt"
	"sync"

	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca/pml"
)

// A communicator has a slot, the same on all its ranks, which gives it one
// context for each of these lanes.
const (
	messageLane    = int(pml.PointToPoint)
	collectiveLane = int(pml.Collective)
	creationLane   = int(pml.Management)
	// localLane serves a part of the ranks: CreateGroup in an intracommunicator,
	// and each side's own collectives in an intercommunicator.
	localLane = int(pml.Subgroup)
	lanes     = pml.ContextsPerCommunicator
)

// Self has nobody to agree with, which leaves its last context to the core.
var _ = [1]int{}[int(Self)*lanes+localLane-core.ControlContext]

// slotCount keeps contexts to 16 bits, which a pml can fit in a match word.
const slotCount = 1 << 16 / lanes

// maxComms is how many communicators a process can have at once, beside the
// predefined ones.
const maxComms = slotCount - int(predefinedCount)

func contextOf(slot, lane int) uint32 { return uint32(slot*lanes + lane) }

func (c *Comm) context(lane int) uint32 { return contextOf(c.slot, lane) }

// nameContext numbers the communicators that a program makes from 1.
func nameContext(context uint32) (words string, own bool) {
	slot, lane := int(context/lanes), int(context%lanes)
	words = fmt.Sprint("communicator ", slot-int(predefinedCount)+1)
	if slot < int(predefinedCount) {
		words = [...]string{World: "world", Self: "self", ShmemWorld: "the team of all PEs"}[slot]
	}
	if lane >= creationLane {
		words += " (internal, to make a communicator)"
	}
	return words, lane == messageLane
}

// A ticket names a slot, and a lap of the table. Tickets only grow, so ranks can
// settle on the largest, and a freed slot rests for as long as it can.
type ticket int64

func (t ticket) slot() int { return int(t % slotCount) }

type slotState uint8

const (
	vacant   slotState = iota
	proposed           // to other ranks, which have not yet agreed
	occupied
)

// table is this process's slots.
type table struct {
	sync.Mutex
	states    [slotCount]slotState
	lingering map[int]*Comm // freed, with operations that had not ended
	next      ticket
}

var slots = table{lingering: map[int]*Comm{}}

func (t *table) nextTicket() ticket {
	t.Lock()
	defer t.Unlock()
	return t.next
}

// propose sets aside the first ticket from floor on whose slot is vacant, if
// there is one. It also reports whether it passed another goroutine's proposal.
func (t *table) propose(floor ticket) (at ticket, found, contended bool) {
	t.Lock()
	defer t.Unlock()
	for at = floor; at < floor+slotCount; at++ {
		slot := at.slot()
		if c := t.lingering[slot]; c != nil {
			t.vacateIfIdle(c)
		}
		if t.states[slot] == vacant && slot >= int(predefinedCount) {
			t.states[slot], t.next = proposed, max(t.next, at+1)
			return at, true, contended
		}
		contended = contended || t.states[slot] == proposed
	}
	return at, false, contended
}

func (t *table) set(slot int, state slotState) {
	t.Lock()
	defer t.Unlock()
	t.states[slot] = state
}

func (t *table) retire(c *Comm) {
	t.Lock()
	defer t.Unlock()
	t.lingering[c.slot] = c
	t.vacateIfIdle(c)
}

// sweep lets go of the freed communicators whose operations have ended.
func (t *table) sweep() {
	t.Lock()
	defer t.Unlock()
	for _, c := range t.lingering {
		t.vacateIfIdle(c)
	}
}

func (t *table) vacateIfIdle(c *Comm) {
	if !c.busy() {
		delete(t.lingering, c.slot)
		t.states[c.slot] = vacant
		c.releaseForeign()
	}
}
