package core

import (
	"time"

	"github.com/gomca/gomca/internal/runtime/inquiry"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/internal/runtime/record"
)

// Tally counts what one framework has sent to each rank, for the job's statistics.
// A module that keeps one stands in front of the real module only if the launcher
// has asked, so that other jobs pay nothing.
type Tally struct {
	sent      []inquiry.Traffic // by rank
	sizes     record.Sizes
	transport func(rank int) string
}

// NewTally adds a tally to the statistics, or returns nil if nobody wants them.
// Transport names the component that carries the traffic to a rank, and is called
// with the engine locked. Call NewTally with it unlocked.
func (p *Process) NewTally(transport func(rank int) string) *Tally {
	if !p.wantsStats {
		return nil
	}
	return p.addTally(transport)
}

func (p *Process) addTally(transport func(rank int) string) *Tally {
	t := &Tally{transport: transport}
	p.Engine.Lock()
	defer p.Engine.Unlock()
	p.tallies = append(p.tallies, t)
	return t
}

// Add counts one operation of size bytes. It needs the lock.
func (t *Tally) Add(rank, size int) {
	for len(t.sent) <= rank {
		t.sent = append(t.sent, inquiry.Traffic{})
	}
	t.sent[rank].Messages++
	t.sent[rank].Bytes += int64(size)
	t.sizes.Add(size)
	observe.Current().Sent(size)
}

func (t *Tally) addTo(totals map[string]inquiry.Traffic) {
	for rank, sent := range t.sent {
		if sent.Messages == 0 {
			continue
		}
		name := t.transport(rank)
		totals[name] = totals[name].Plus(sent)
	}
}

// stats needs the lock.
func (p *Process) stats() *inquiry.Answer {
	a := &inquiry.Answer{Traffic: map[string]inquiry.Traffic{}, Waited: p.waited(), Lived: time.Since(p.began)}
	a.Waited = min(a.Waited, a.Lived)
	if m, ok := p.pml.(bounder); ok {
		a.SentAtMost = new(m.SentAtMost())
	}
	for _, t := range p.tallies {
		t.addTo(a.Traffic)
	}
	return a
}

// waited includes the time in Finalize. It needs the lock.
func (p *Process) waited() time.Duration {
	if since := p.finalizing.Load(); since != nil {
		return p.Engine.Waited() + time.Since(*since)
	}
	return p.Engine.Waited()
}

// tellStats gives the launcher the final figures, if it has asked for them.
func (p *Process) tellStats() {
	p.finishRecording()
	if !p.wantsStats {
		return
	}
	p.Engine.Lock()
	a := p.stats()
	p.Engine.Unlock()
	if asks, ok := p.launcher.Module.(inquirer); ok {
		asks.Tell(a.Encode())
	}
}
