package progress

import (
	"errors"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gomca/gomca/mca"
)

// mailbox is a source whose work comes from outside the engine.
type mailbox struct {
	engine *Engine
	work   chan *Completion
	armed  atomic.Bool
	polls  atomic.Int64
}

func (m *mailbox) post(c *Completion) {
	m.work <- c
	if m.armed.Load() {
		m.engine.Kick()
	}
}

func (m *mailbox) Poll() int {
	m.polls.Add(1)
	select {
	case c := <-m.work:
		m.engine.Complete(c)
		return 1
	default:
		return 0
	}
}

func (m *mailbox) Arm() bool { m.armed.Store(true); return true }
func (m *mailbox) Disarm()   { m.armed.Store(false) }

func newMailbox(t *testing.T, options Options) (*Engine, *mailbox) {
	e, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := e.Close(); err != nil {
			t.Error(err)
		}
	})
	m := &mailbox{engine: e, work: make(chan *Completion, 1000)}
	e.Lock()
	e.Add(m)
	e.Unlock()
	return e, m
}

func wait(e *Engine, c *Completion) error {
	e.Lock()
	defer e.Unlock()
	return e.Wait(c)
}

type finished struct{ *Completion }

func (f finished) Met() bool { return f.Done() }

func TestEveryWaiterIsWoken(t *testing.T) {
	for _, procs := range []int{1, 4} {
		for _, options := range []Options{{}, {Crowded: true}, {Spin: time.Millisecond}} {
			before := runtime.GOMAXPROCS(procs)
			e, m := newMailbox(t, options)
			var group sync.WaitGroup
			for g := range 40 {
				group.Go(func() {
					for i := range 100 {
						c := new(Completion)
						time.AfterFunc(time.Duration(i%4*g)*5*time.Microsecond, func() { m.post(c) })
						e.Lock()
						var err error
						if g%2 == 0 {
							err = e.Wait(c)
						} else {
							err = e.WaitUntil(finished{c})
						}
						if err != nil || !c.Done() {
							t.Errorf("a wait ended early: %v", err)
						}
						e.Unlock()
					}
				})
			}
			group.Wait()
			runtime.GOMAXPROCS(before)
		}
	}
}

type signal chan struct{}

func (s signal) Completed() { close(s) }

func TestWorkAdvancesWhileNobodyWaits(t *testing.T) {
	_, m := newMailbox(t, Options{})
	done := make(signal)
	time.Sleep(20 * time.Millisecond)
	m.post(&Completion{Then: done})
	select {
	case <-done:
	case <-time.After(10 * time.Second):
		t.Error("nothing polled")
	}
}

func TestALongWaitSleepsUntilItsDescriptorIsReady(t *testing.T) {
	e, m := newMailbox(t, Options{Spin: 100 * time.Microsecond})
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var c Completion
	fd := int(r.Fd())
	e.Lock()
	err = e.Watch(fd, Readable, func(Events) { e.Unwatch(fd); e.Complete(&c) })
	e.Unlock()
	if err != nil {
		t.Fatal(err)
	}
	result := make(chan error)
	go func() { result <- wait(e, &c) }()
	for polls := int64(-1); polls != m.polls.Load(); time.Sleep(100 * time.Millisecond) {
		polls = m.polls.Load() // the test times out if polling never stops
	}
	w.Close()
	if err := <-result; err != nil {
		t.Error(err)
	}
}

func TestFailureEndsEveryWait(t *testing.T) {
	e, _ := newMailbox(t, Options{})
	results := make(chan error)
	for range 10 {
		go func() { results <- wait(e, new(Completion)) }()
	}
	time.Sleep(10 * time.Millisecond)
	e.Lock()
	e.Fail(mca.ErrPeerLost)
	e.Fail(errors.New("a later failure"))
	e.Unlock()
	for range 10 {
		if err := <-results; !errors.Is(err, mca.ErrPeerLost) {
			t.Errorf("got %v", err)
		}
	}
	if err := wait(e, new(Completion)); !errors.Is(err, mca.ErrPeerLost) {
		t.Errorf("a later wait got %v", err)
	}
}
