package conform

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"syscall"
	"time"

	"github.com/gomca/gomca/mca"
)

// Gather gives every rank's value to each.
func Gather[T any](r *Rank, mine T) []T {
	text, err := json.Marshal(mine)
	r.Must(err)
	all := make([]T, r.Size)
	for rank, text := range r.Allgather(text) {
		r.Must(json.Unmarshal(text, &all[rank]))
	}
	return all
}

// Pause is long enough for what should not happen to be likely to show.
const Pause = 50 * time.Millisecond

// Wakes checks that rank 1, asleep in receive, is woken when rank 0 calls send.
func (r *Rank) Wakes(send, receive func()) {
	const tooLate = time.Second // an engine that nothing wakes looks again after two
	var delay time.Duration
	for range 2 { // one delay may be the host's fault
		if r.ID == 0 {
			r.Barrier()
			send()
		} else {
			delay = r.timeWaking(receive)
		}
		delay = Gather(r, delay)[1]
		if delay < tooLate {
			return
		}
	}
	r.Failf("rank 1 slept on for %v after a message was sent to it", delay.Round(time.Millisecond))
}

// timeWaking enters a barrier once receive is fast asleep, and times the rest.
func (r *Rank) timeWaking(receive func()) time.Duration {
	watcher, released := &sleepWatcher{asleep: make(chan struct{}, 1)}, make(chan time.Time, 1)
	r.Locked(func() { r.Engine.Add(watcher) })
	go func() {
		select {
		case <-watcher.asleep:
			time.Sleep(Pause) // a plugin's engine is to sleep too
		case <-time.After(2 * time.Second): // a component may keep the engine awake
		}
		r.Barrier()
		released <- time.Now()
	}()
	receive()
	r.Locked(func() { r.Engine.Remove(watcher) })
	return time.Since(<-released)
}

// sleepWatcher signals when the engine begins its second sleep in a row, which
// is the long one.
type sleepWatcher struct {
	sleeps int
	asleep chan struct{}
}

func (*sleepWatcher) Poll() int { return 0 }

func (w *sleepWatcher) Arm() bool {
	w.sleeps++
	if w.sleeps == 2 && len(w.asleep) == 0 {
		w.asleep <- struct{}{}
	}
	return true
}

func (w *sleepWatcher) Disarm() { w.sleeps = 0 }

// Outlives kills rank 1, and checks that the engine of rank 0 fails. Meanwhile
// it calls poke, with the engine locked, to send something to the dead rank.
func (r *Rank) Outlives(poke func()) {
	r.Barrier()
	if r.ID == 1 {
		r.send(note{Kind: noteDying})
		r.Must(syscall.Kill(syscall.Getpid(), syscall.SIGKILL))
		select {}
	}
	r.Step("waiting to be told that rank 1 was killed")
	for {
		select {
		case <-r.Engine.Failed():
			return
		case <-time.After(Pause / 5):
			r.Locked(func() {
				if r.Engine.Err() == nil {
					poke()
				}
			})
		}
	}
}

// StaysWell checks that the engine does not fail in the next moment.
func (r *Rank) StaysWell() {
	time.Sleep(Pause)
	r.Locked(func() {
		if err := r.Engine.Err(); !errors.Is(err, mca.ErrClosed) {
			r.Must(err)
		}
	})
}

// BoundarySizes lists 0 and the sizes about each power of two and each of the
// marks, up to limit.
func BoundarySizes(limit int, marks ...int) []int {
	for power := 1; power <= limit; power *= 2 {
		marks = append(marks, power)
	}
	var sizes []int
	for _, mark := range marks {
		sizes = append(sizes, max(mark-1, 0), mark, min(mark+1, limit))
	}
	slices.Sort(sizes)
	return slices.Compact(sizes)
}

// Pattern returns bytes that are typical of a message: from one rank, to
// another, with a number.
func Pattern(size, from, to, number int) []byte {
	var seed [32]byte
	for i, n := range [...]int{from, to, number} {
		binary.LittleEndian.PutUint64(seed[8*i:], uint64(n))
	}
	data := make([]byte, size)
	_, _ = rand.NewChaCha8(seed).Read(data) // never fails
	return data
}

// Compare reports a breach unless got is want. The format names the data.
func (r *Rank) Compare(got, want []byte, format string, args ...any) {
	if string(got) == string(want) {
		return
	}
	what := fmt.Sprintf(format, args...)
	if len(got) != len(want) {
		r.Failf("%s has %d bytes, not %d", what, len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			r.Failf("byte %d of the %d of %s is %#02x, not %#02x", i, len(got), what, got[i], want[i])
		}
	}
}
