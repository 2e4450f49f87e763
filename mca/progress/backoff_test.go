package progress

import (
	"os"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/mca/shm"
)

func TestWhenPollingEnds(t *testing.T) {
	e, _ := newMailbox(t, Options{Spin: time.Hour})
	for name, c := range map[string]struct {
		awaited bool
		vain    time.Duration
		slices  uint
		spent   bool
	}{
		"a wait within its spin":    {true, time.Minute, 0, false},
		"a wait past its spin":      {true, time.Hour, 0, true},
		"a wait disturbed once":     {true, time.Minute, 1, false},
		"a wait beside another job": {true, time.Millisecond, maxSlices, true},
		"no wait":                   {false, time.Millisecond, 0, true},
	} {
		// An engine with no helper, which would change the state.
		bare := &Engine{options: e.options, network: e.network, awaited: c.awaited}
		bare.idle = backoff{since: time.Since(epoch) - c.vain, slices: c.slices}
		bare.Lock()
		bare.checkClock()
		if bare.idle.spent != c.spent {
			t.Errorf("%s: spent is %v", name, bare.idle.spent)
		}
	}
}

// awaitSleep returns once the mailbox is armed and no longer polled.
func awaitSleep(t *testing.T, m *mailbox) {
	deadline := time.Now().Add(30 * time.Second)
	for polls := int64(-1); polls != m.polls.Load() || !m.armed.Load(); time.Sleep(20 * time.Millisecond) {
		polls = m.polls.Load()
		if time.Now().After(deadline) {
			t.Fatal("polling goes on")
		}
	}
}

func TestOnlyAWaiterSpinsLong(t *testing.T) {
	e, m := newMailbox(t, Options{Spin: time.Hour, Crowded: true})
	c := new(Completion)
	m.post(c)
	if err := wait(e, c); err != nil {
		t.Fatal(err)
	}
	awaitSleep(t, m)
	m.post(new(Completion))
	awaitSleep(t, m)
}

// looksDuring counts the helper's polls while a program makes calls that need none.
// Each poll counts as a call too, so that the helper never takes over on a busy machine.
func looksDuring(t *testing.T, call func(*Engine)) (looks int, elapsed time.Duration) {
	e, _ := newMailbox(t, Options{})
	e.Lock()
	e.Add(pollFunc(func() { looks++; e.calls++ }))
	e.Unlock()
	start := time.Now()
	for time.Since(start) < 400*time.Millisecond {
		e.Lock()
		e.calls++
		call(e)
		e.Unlock()
		time.Sleep(200 * time.Microsecond)
	}
	e.Lock()
	defer e.Unlock()
	e.sources = nil
	return looks, time.Since(start)
}

type pollFunc func()

func (f pollFunc) Poll() int { f(); return 0 }
func (pollFunc) Arm() bool   { return false }
func (pollFunc) Disarm()     {}

func TestLooksThinOutUnlessWorkIsPending(t *testing.T) {
	looks, elapsed := looksDuring(t, func(*Engine) {})
	if most := int(elapsed/longestTick) + 8; looks == 0 || looks > most {
		t.Errorf("%d looks in %v, want 1 to %d", looks, elapsed, most)
	}
	looksDuring(t, func(e *Engine) {
		e.PollSoon()
		if e.lax || !e.pending {
			t.Fatal("after PollSoon the next look may be far off")
		}
	})
}

func TestAPollerGoesHomeAndStaysFree(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before, after unix.CPUSet
	if err := unix.SchedGetaffinity(0, &before); err != nil || !before.IsSet(0) || !before.IsSet(1) {
		t.Skip("needs CPUs 0 and 1")
	}
	for home := range 2 {
		arrived := false
		for try := 0; try < 100 && !arrived; try++ { // Linux may move it on at once
			moveTo(1 - home)
			if cpu, away := new(homing).away(1 + home); away {
				moveTo(cpu)
				cpu, _ = shm.CurrentCPU()
				arrived = cpu == home
			}
		}
		if err := unix.SchedGetaffinity(0, &after); err != nil || !arrived || after != before {
			t.Errorf("CPU %d: arrived is %v, and it may use %d CPUs of %d: %v", home, arrived, after.Count(), before.Count(), err)
		}
	}
}

func TestAVisitRunsGoroutinesThatWaitForTheNetwork(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	e, _ := newMailbox(t, Options{})
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	var received atomic.Int64
	go func() {
		defer r.Close()
		for {
			if _, err := r.Read(make([]byte, 1)); err != nil {
				return
			}
			received.Add(1)
		}
	}()
	for sent := int64(1); sent <= 100; sent++ {
		if _, err := w.Write([]byte{0}); err != nil {
			t.Fatal(err)
		}
		for visits := 0; received.Load() < sent; visits++ {
			if visits == 20 {
				t.Fatalf("byte %d has not been read", sent)
			}
			e.network.visit()
			runtime.Gosched()
		}
	}
}
