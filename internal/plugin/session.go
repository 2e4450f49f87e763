package plugin

import (
	"errors"
	"time"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/progress"
)

// Session is what an open module has of its process and its rank.
type Session struct {
	Env mca.Env
	// Engine is polled for as long as the module is open. The rank is told of its
	// failure.
	Engine *progress.Engine
	Files  *Descriptors

	events chan *wire.Event
}

// Tell sends the rank an event. It blocks, so the engine must not be locked.
func (s *Session) Tell(event *wire.Event) { s.events <- event }

// Fail tells the rank that the module cannot go on.
func (s *Session) Fail(err error) {
	s.Tell(&wire.Event{What: &wire.Event_Failure{Failure: mca.EncodeError(err)}})
}

// drive waits for nothing, since an engine with a waiter polls without a pause.
func (s *Session) drive() {
	s.Engine.Lock()
	err := s.Engine.Wait(new(progress.Completion))
	s.Engine.Unlock()
	if !errors.Is(err, mca.ErrClosed) {
		s.Fail(err)
	}
}

// watchForHang reports a component that blocks with the engine locked. It counts
// ticks and not the clock, so that a stop and a continue are no hang.
func (s *Session) watchForHang(timeout time.Duration) {
	const ticks = 10
	if timeout < ticks {
		return
	}
	ticker := time.NewTicker(timeout / ticks)
	defer ticker.Stop()
	unlocked := make(chan struct{}, 1)
	for range ticker.C {
		go func() {
			s.Engine.Lock()
			s.Engine.Unlock() //nolint:staticcheck // that the lock could be had is the point
			unlocked <- struct{}{}
		}()
		for waited := 0; len(unlocked) == 0; waited++ {
			if waited == ticks {
				s.Fail(errkey.PluginHung.Errorf("it hangs: a call that must not block has not returned for %v (see mca_base_plugin_timeout)", timeout))
				return
			}
			<-ticker.C
		}
		<-unlocked
	}
}
