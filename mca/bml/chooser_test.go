package bml

import (
	"math/rand/v2"
	"testing"
	"time"
)

// program is a sender whose transfers take a known time each way, and some noise.
type program struct {
	chooser
	now    time.Duration
	random *rand.Rand
}

// singleShare makes transfers, and returns the share that were single copies.
func (p *program) singleShare(transfers int, framed, single time.Duration) float64 {
	singles := 0
	for range transfers {
		cost := framed
		if p.next(1<<20, func() time.Duration { return p.now }) {
			cost = single
			singles++
		}
		p.now += cost + time.Duration(p.random.IntN(5))
	}
	return float64(singles) / float64(transfers)
}

func TestChooserFollowsTheFasterWay(t *testing.T) {
	p := program{random: rand.New(rand.NewPCG(1, 2))}
	for _, step := range []struct {
		name           string
		transfers      int
		framed, single time.Duration
		least, most    float64
	}{
		{"frames win", 1000, 100, 300, 0, 0.01},
		{"neither wins", 10000, 100, 95, 0, 0.01},
		{"the single copy wins", 20000, 100, 50, 0.85, 1},
		{"the data turns fresh", 200, 120, 300, 0, 0.05},
	} {
		if share := p.singleShare(step.transfers, step.framed, step.single); share < step.least || share > step.most {
			t.Errorf("%s: %.3f of the transfers were single copies", step.name, share)
		}
	}
}
