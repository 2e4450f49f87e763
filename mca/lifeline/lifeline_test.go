package lifeline_test

import (
	"testing"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/lifeline"
)

func open(t *testing.T) *lifeline.Lifeline {
	l, err := lifeline.New(lifeline.TCP{})
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// Close races with the accepting of the last watchers.
func TestNoWatcherTakesACloseForADeath(t *testing.T) {
	watcher := open(t)
	defer watcher.Close()
	for watchers := range 20 {
		l := open(t)
		peer := mca.Peer{SameHost: true, Addr: l.Publish("a device")}
		if got := lifeline.Unwrap(peer).Addr; got != "a device" {
			t.Fatalf("the device's address came back as %q", got)
		}
		causes := make(chan error)
		for range watchers {
			if err := watcher.Watch(peer, func(cause error) { causes <- cause }); err != nil {
				t.Fatal(err)
			}
		}
		if err := l.Close(); err != nil {
			t.Fatal(err)
		}
		for range watchers {
			if cause := <-causes; cause != nil {
				t.Error(cause)
			}
		}
		if watcher.Watch(peer, nil) == nil {
			t.Error("a closed lifeline can be watched")
		}
	}
}
