package launch

import (
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"
)

// silenceAfter returns when a wire gives up on a far end that answers no beat,
// and speaks after each of the pauses.
func silenceAfter(t *testing.T, limit time.Duration, pauses ...time.Duration) time.Duration {
	fromFar, toNear := io.Pipe()
	defer toNear.Close()
	near, far := newWire(fromFar, io.Discard), newWire(nil, toNear)
	near.silenceLimit.Store(int64(limit))
	outbox, over := newMailbox(), make(chan struct{})
	defer close(over)
	go far.transmit(outbox, over)
	var at time.Duration
	for _, pause := range pauses {
		at += pause
		defer time.AfterFunc(at, func() { outbox.put(message{Kind: kindOutput}) }).Stop()
	}
	began := time.Now()
	if err := near.run(newMailbox(), func() {}, func(message) {}); !errors.As(err, new(silenceError)) {
		t.Fatal(err)
	}
	return time.Since(began)
}

// Beyond a link that is cut one way, a rank's abort comes just before the limit.
func TestALateMessageDoesNotRenewTheLinkTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if took := silenceAfter(t, 30*time.Second, 24*time.Second); took != 30*time.Second {
			t.Errorf("gave up after %v", took)
		}
	})
}

func TestBeatsMayWaitBehindOutput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		steady := make([]time.Duration, 100)
		for i := range steady {
			steady[i] = 900 * time.Millisecond
		}
		if took := silenceAfter(t, 30*time.Second, steady...); took < 90*time.Second {
			t.Errorf("gave up after %v, while output was coming", took)
		}
	})
}
