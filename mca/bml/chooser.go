package bml

import (
	"slices"
	"time"
)

// chooser picks the way for the transfers of one size to one peer: frames, or a single
// copy. Which is faster depends on the processor, the size of the pages and what the
// program does with the data, so it tries both now and then.
//
// The cost of a transfer is the time until the next begins. That includes what the
// program pays later: after a single copy, its own loads and stores must fetch lines
// from the other processor. Where messages matter little the two ways look alike, and
// frames stay.
type chooser struct {
	phase  phase
	single bool // the way of the latest transfer
	count  int  // transfers in this phase

	began  time.Duration // the latest transfer
	length int

	costs      [samples]float64 // in nanoseconds a byte
	framedCost float64
	hold       int // how many transfers follow a trial
	losses     int // single copies in a row that have cost more than frames
}

type phase uint8

const (
	timingFrames phase = iota
	timingSingle
	holding
)

const (
	// samples is how many transfers are timed each way, after one that warms the caches.
	samples = 5
	// A single copy must cost less than winning times what frames do. Its trial ends
	// at once if the first costs over hopeless times that.
	winning, hopeless = 0.85, 1.1
	// The hold grows between these, so that trials cost less and less.
	minHold, maxHold = 64, 2048
	// maxLosses ends a hold, since the program has changed its ways.
	maxLosses = 4
)

func sinceEpoch() time.Duration { return time.Since(epoch) }

// next reports whether the transfer that begins now should be a single copy.
func (c *chooser) next(length int, clock func() time.Duration) bool {
	if c.phase == holding && !c.single && c.count < c.hold {
		c.count++
		return false
	}
	now := clock()
	if c.count > 1 {
		c.record(float64(now-c.began) / float64(c.length))
	}
	c.began, c.length = now, length
	c.count++
	return c.single
}

// record takes the cost of the latest transfer.
func (c *chooser) record(cost float64) {
	if c.phase == holding {
		c.losses++
		if cost < c.framedCost {
			c.losses = 0
		}
		if c.count >= c.hold || c.losses == maxLosses {
			c.enter(timingFrames, false)
		}
		return
	}
	sample := c.count - 2
	c.costs[sample] = cost
	switch {
	case c.phase == timingSingle && sample == 0 && cost > hopeless*c.framedCost:
		c.settle(false)
	case sample < samples-1:
	case c.phase == timingFrames:
		c.framedCost = c.median()
		c.enter(timingSingle, true)
	default:
		c.settle(c.median() < winning*c.framedCost)
	}
}

func (c *chooser) median() float64 {
	slices.Sort(c.costs[:])
	return c.costs[samples/2]
}

func (c *chooser) settle(single bool) {
	c.hold = min(max(4*c.hold, minHold), maxHold)
	c.enter(holding, single)
}

func (c *chooser) enter(p phase, single bool) {
	c.phase, c.single, c.count, c.losses = p, single, 0, 0
}
