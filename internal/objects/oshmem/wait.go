package oshmem

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/internal/runtime/onesided"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
)

// WaitWord returns a word of this PE's copy of b, once it compares with value as
// asked, or the job has failed. It is the quick form of Look for one flag.
func WaitWord(b *Block, index int, p Predicate, value uint64) (uint64, error) {
	if observe.On {
		defer observe.Begin().End()
	}
	offset, err := b.locate(index, p.Width, p.Width)
	if err == nil {
		err = p.check()
	}
	if err != nil {
		return 0, err
	}
	w := b.world
	if w.heap.device.holds(offset) {
		return 0, errWaitOnDevice
	}
	for range w.quickLooks {
		if word := p.load(w.own.Bytes, offset); p.holds(word, value) {
			return word, nil
		}
	}
	s := search{Flags: Flags{Count: 1, Predicate: p, Value: value}, segment: w.own.Bytes, offset: offset}
	err = w.pursue(&s, Blocking)
	return s.last, err
}

// Look looks at flags. If it is blocking it returns when they have a quorum, or the
// job has failed. Some appends to indices.
func Look(f *Flags, quorum Quorum, indices []int, mode Mode) (Outcome, error) {
	if observe.On {
		defer observe.Begin().End()
	}
	s := search{Flags: *f, quorum: quorum, found: Outcome{Index: -1, Indices: indices}}
	if f.Block == nil {
		return s.found, errNoBlock
	}
	w := f.Block.world
	err := s.begin(w)
	if err == nil && !s.Met() {
		err = w.pursue(&s, mode)
	}
	if quorum == Any && s.found.Index >= 0 {
		w.turn.Store(uint32(s.found.Index + 1))
	}
	return s.found, err
}

// pursue drives the engine for a search that has failed so far.
func (w *World) pursue(s *search, mode Mode) error {
	w.engine.Lock()
	defer w.engine.Unlock()
	if mode == Blocking {
		return w.sleepers.await(s)
	}
	w.engine.Poll()
	s.Met()
	return w.process.Err()
}

// quickLooks is how often a wait reads its word before it turns to the engine. A
// reply from a PE that is mapped, and has a CPU, comes within that many.
func quickLooks(allMapped, crowded bool) int {
	if allMapped && !crowded {
		return 512
	}
	return 1
}

// sleepers are the goroutines that wait for this PE's memory. As a source of the
// engine's they do no work: they see to it that a store ends its sleep.
type sleepers struct {
	*onesided.Recheck
	engine     *progress.Engine
	begin, end *uint64 // in the segment, for peers to read: the span that is watched
	waiting    []*search
	spare      queue.Pool[search]
	begun      uint64 // waits so far
}

// The control words of a segment, from the end of its heap.
const (
	watchEndOffset   = 0
	watchBeginOffset = 8
)

func (z *sleepers) start(engine *progress.Engine, control []byte) {
	z.engine, z.begin, z.end = engine, shm.Word(control, watchBeginOffset), shm.Word(control, watchEndOffset)
	z.Recheck = onesided.NewRecheck(engine)
}

// await needs the engine's lock.
func (z *sleepers) await(s *search) error {
	kept := z.spare.Get()
	*kept = *s
	z.begun++
	kept.serial = z.begun
	z.waiting = append(z.waiting, kept)
	z.Restart()
	if len(z.waiting) == 1 {
		z.engine.Add(z)
	}
	err := z.engine.WaitUntil(kept)
	z.waiting = slices.DeleteFunc(z.waiting, func(other *search) bool { return other == kept })
	if len(z.waiting) == 0 {
		z.Disarm()
		z.engine.Remove(z)
	}
	s.found, s.last, *kept = kept.found, kept.last, search{}
	z.spare.Put(kept)
	return err
}

func (z *sleepers) Arm() bool {
	begin, end := math.MaxInt, 0
	for _, s := range z.waiting {
		begin, end = min(begin, s.offset), max(end, s.offset+s.Count*s.Width)
	}
	atomic.StoreUint64(z.begin, uint64(begin))
	atomic.StoreUint64(z.end, uint64(end))
	return z.Recheck.Arm()
}

func (z *sleepers) Disarm() {
	if z.Armed() {
		z.Recheck.Disarm()
		atomic.StoreUint64(z.end, 0)
	}
}

// wake ends the sleep of a mapped peer, if it watches what was stored before end.
func (w *World) wake(p *peer, end int) {
	if atomic.LoadUint64(shm.Word(p.segment, w.heap.size+watchBeginOffset)) >= uint64(end) {
		return
	}
	w.engine.Lock() // which is enough to wake this PE itself
	defer w.engine.Unlock()
	if net := w.process.Stack.Net; net != nil {
		net.Endpoint(p.rank).Wake()
	}
}
