package coll_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/gomca/gomca/internal/objects/coll"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca"
)

var errPlanted = errors.New("planted fault")

// A rank's fault leaves no rank waiting and no wrong result, and the next
// collective works.
func TestFaultsSpreadAndEnd(t *testing.T) {
	const ranks = 5
	runJob(t, ranks, func(j *job) {
		for _, s := range settings {
			for _, group := range [][]int32{ranksFrom(0, ranks), ranksFrom(0, 2)} {
				c, trials := j.comm(s, group), j.trials(group, group, group)
				for _, tr := range trials {
					if c != nil && tr.kind != coll.Barrier {
						j.spoil(s, c, tr)
					}
				}
				if c != nil {
					j.hold(s, c, trials[:20])
				}
			}
		}
	})
}

func (j *job) spoil(s setting, c *coll.Comm, tr *trial) {
	call, verify := tr.prepare()
	if tr.me == tr.group[tr.seed>>8%uint64(len(tr.group))] {
		call.Fault = errPlanted
	}
	switch err := c.Run(call); {
	case call.Fault != nil && !errors.Is(err, errPlanted):
		j.Fatalf("%s: %v: the faulty rank got %v", s.name, tr, err)
	case err == nil && verify() != nil:
		j.Fatalf("%s: %v: no error, but %v", s.name, tr, verify())
	}
}

// In a segment, ranks can disagree on anything but the number of their calls.
func TestDisagreementsInASegmentEnd(t *testing.T) {
	const ranks = 3
	runJob(t, ranks, func(j *job) {
		for _, group := range [][]int32{ranksFrom(0, ranks), ranksFrom(0, 2)} {
			c, trials := j.comm(settings[0], group), j.trials(group, group, group)
			if c == nil {
				continue
			}
			trials = slices.DeleteFunc(trials, func(tr *trial) bool { return tr.kind == coll.Alltoallv || tr.op == wide })
			for i, tr := range trials {
				for _, other := range trials[i+1 : min(i+4, len(trials))] {
					longer, rerooted := *tr, *tr
					longer.count, rerooted.root = other.count*other.op.Size/tr.op.Size, other.root
					j.disagree(c, tr, other)
					j.disagree(c, tr, &longer)
					j.disagree(c, tr, &rerooted)
				}
			}
			j.hold(settings[0], c, trials)
		}
		j.forgive()
	})
}

func (j *job) disagree(c *coll.Comm, tr, odd *trial) {
	mine := tr
	if tr.me == tr.group[odd.seed>>8%uint64(len(tr.group))] {
		mine = odd
	}
	call, _ := mine.prepare()
	err := c.Run(call)
	if mine.kind == coll.Allreduce && (tr.kind != odd.kind || tr.count*tr.op.Size != odd.count*odd.op.Size) &&
		!errors.Is(err, core.ErrArg) && !errors.Is(err, core.ErrOp) && !errors.Is(err, core.ErrCount) && !errors.Is(err, core.ErrTruncate) {
		j.Fatalf("%v beside %v: got %v", tr, odd, err)
	}
}

func TestFreedSegmentsAreReused(t *testing.T) {
	const ranks = 3
	runJob(t, ranks, func(j *job) {
		for range 200 {
			c := j.comm(settings[0], ranksFrom(0, ranks))
			request := c.Begin(&coll.Call{Kind: coll.Barrier})
			c.Free()
			if _, err := request.Wait(); err != nil || !c.HasSegment() {
				j.Fatalf("a barrier that began before Free gave %v, and had a segment: %v", err, c.HasSegment())
			}
		}
		if j.process.Rank() == 0 {
			if info, err := core.Arena.File().Stat(); err != nil || info.Size() > 16<<20 {
				j.Errorf("the arena has grown to %d bytes: %v", info.Size(), err)
			}
		}
	})
}

// However the ranks disagree, and whichever algorithms they take, every rank comes
// out of the call, and no rank that succeeds has read another call's data.
func TestDisagreementsEnd(t *testing.T) {
	const ranks = 5
	runJob(t, ranks, func(j *job) {
		coll.WatchClosely()
		group := ranksFrom(0, ranks)
		for _, s := range settings[1:4] {
			trials := j.trials(group, group, group)
			var waits []func()
			for i, tr := range trials[:20] {
				odd := *trials[20+i]
				switch i % 3 {
				case 0:
					odd, odd.count = *tr, 30*tr.count+1
				case 1:
					odd, odd.root = *tr, (tr.root+1)%ranks
				}
				mine, c := tr, j.comm(s, group)
				if int(tr.me) == i%ranks {
					mine = &odd
				}
				call, verify := mine.prepare()
				request := c.Begin(call)
				waits = append(waits, func() {
					if _, err := request.Wait(); err == nil && verify() != nil && i%3 != 0 {
						j.Errorf("%s: %v beside %v: no error, but %v", s.name, tr, &odd, verify())
					}
				})
			}
			for _, wait := range waits {
				wait()
			}
		}
		j.forgive()
	})
}

// The other rank has gone on so far that it no longer knows what it called.
func TestADisagreementLongPastEnds(t *testing.T) {
	runJob(t, 2, func(j *job) {
		coll.WatchClosely()
		group, rank := ranksFrom(0, 2), j.process.Rank()
		waitsToReceive, waitsToSend, apart := j.comm(settings[1], group), j.comm(settings[1], group), j.comm(settings[1], group)
		short, long := mca.Buffer{Bytes: make([]byte, 8)}, mca.Buffer{Bytes: make([]byte, 1<<20)}
		for i := 0; i < 20 && rank == 1; i++ {
			for _, c := range []*coll.Comm{waitsToReceive, waitsToSend} {
				if err := c.Run(&coll.Call{Kind: coll.Gather, Send: short}); err != nil {
					j.Fatal(err)
				}
			}
		}
		if rank == 0 {
			for _, err := range []error{
				waitsToReceive.Run(&coll.Call{Kind: coll.Bcast, Recv: short, Root: 1}),
				waitsToSend.Run(&coll.Call{Kind: coll.Bcast, Recv: long}),
			} {
				if !errors.Is(err, core.ErrArg) {
					j.Errorf("got %v", err)
				}
			}
		}
		if err := apart.Barrier(); err != nil {
			j.Fatal(err)
		}
	})
}

// forgive keeps Finalize from failing for disagreements that no rank saw.
func (j *job) forgive() {
	j.process.Engine.Lock()
	defer j.process.Engine.Unlock()
	coll.Forgive()
}
