package mux_test

import (
	"context"
	"testing"
	"time"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/mux"
)

// stalled is a transport whose messages leave only after a while, and are lost if it closes first.
type stalled struct {
	until time.Time
	lost  bool
}

func (*stalled) Addr() string                                        { return "" }
func (*stalled) String() string                                      { return "stalled" }
func (*stalled) Reaches(btl.Peer) error                              { return nil }
func (*stalled) Connect(context.Context, mca.Job, mux.Handler) error { return nil }
func (*stalled) Send(int, []byte, []byte, bool) (bool, error)        { return true, nil }
func (*stalled) Poll() (int, error)                                  { return 0, nil }
func (*stalled) Forget(int)                                          {}
func (*stalled) Arm() (bool, error)                                  { return true, nil }
func (s *stalled) Flushed() bool                                     { return time.Now().After(s.until) }

func (s *stalled) Close() error {
	s.lost = !s.Flushed()
	return nil
}

func TestCloseWaitsForAStalledLink(t *testing.T) {
	transport := &stalled{until: time.Now().Add(1500 * time.Millisecond)}
	module, err := mux.New(btl.Env{Size: 2}, transport, mux.Options{})
	if err != nil {
		t.Fatal(err)
	}
	peer := btl.Peer{Rank: 1}
	if _, err := module.Start(t.Context(), mca.Job{Peers: []btl.Peer{peer}}); err != nil {
		t.Fatal(err)
	}
	link, err := module.Dial(t.Context(), peer, btl.LanePML)
	if err != nil {
		t.Fatal(err)
	}
	if n, err := link.Port.Send([]btl.Frame{{Body: []byte("last")}}); n != 1 {
		t.Fatal(err)
	}
	if err := module.Close(); err != nil || transport.lost {
		t.Errorf("Close returned %v, and lost the frame: %t", err, transport.lost)
	}
}
