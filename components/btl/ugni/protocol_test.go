package ugni

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/mux"
)

type inbox struct {
	messages [][]byte
	lost     error
}

func (in *inbox) Receive(_ int, message []byte) {
	in.messages = append(in.messages, bytes.Clone(message))
}
func (in *inbox) Lost(_ int, cause error) { in.lost = cause }
func (*inbox) Wake()                      {}

var usual = sizes{localDepth: 64, remoteDepth: 256, credits: 32, shortLimit: 8 << 10}

// loopback returns the protocol of a job of one.
func loopback(t *testing.T, s sizes, rates ...string) (*protocol, *inbox) {
	f, err := newFaults(rates, 7, 0)
	if err != nil {
		t.Fatal(err)
	}
	dev, err := newModel(0, 1, s, 100, f)
	if err != nil {
		t.Fatal(err)
	}
	p, in := newProtocol(dev, s, mca.Env{Size: 1, Log: hclog.NewNullLogger()}, 1000), new(inbox)
	t.Cleanup(func() { p.Close() })
	if err := p.Connect(t.Context(), mca.Job{Peers: []mca.Peer{{Addr: p.Addr()}}}, in); err != nil {
		t.Fatal(err)
	}
	return p, in
}

func TestFaultsLoseDoubleAndReorderNothing(t *testing.T) {
	for _, s := range []sizes{usual, {1, 1, 1, 64}, {3, 2, 5, 1000}, {500, 4, 200, 16 << 10}} {
		t.Run(fmt.Sprint(s), func(t *testing.T) { sendUnderFaults(t, s) })
	}
}

func sendUnderFaults(t *testing.T, s sizes) {
	p, in := loopback(t, s, "overrun=0.5", " Recoverable = 0.5", "smsg=0.3")
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	var sent [][]byte
	poll := func() int {
		work, err := p.Poll()
		if err != nil {
			t.Fatal(err)
		}
		return work
	}
	for len(sent) < 1000 {
		message := make([]byte, []int{1, 100, s.shortLimit - 1, s.shortLimit, mux.MaxMessage}[random.IntN(5)])
		_, _ = source.Read(message)
		if taken, _ := p.Send(0, message[:1], message[1:], false); taken {
			sent = append(sent, message)
		} else if poll() == 0 {
			t.Fatal("a send is refused, and nothing moves")
		}
	}
	for poll() > 0 {
	}
	if len(in.messages) != len(sent) || p.overruns == 0 || p.reposts == 0 || p.retransmitted() == 0 || p.reserved != 0 {
		t.Fatalf("%d of %d arrived, after %d overruns and %d reposts, with %d slots held", len(in.messages), len(sent), p.overruns, p.reposts, p.reserved)
	}
	for i := range sent {
		if !bytes.Equal(in.messages[i], sent[i]) {
			t.Fatalf("message %d differs", i)
		}
	}
}

func TestALocalOverrunIsFatal(t *testing.T) {
	p, _ := loopback(t, usual)
	for range usual.localDepth + 1 {
		p.post(&descriptor{}) // with no slot reserved
	}
	if _, err := p.Poll(); !errors.Is(err, errkey.UGNIQueue) {
		t.Errorf("got %v", err)
	}
}

func TestAFatalFaultHasItsKeyAndTheDevicesWords(t *testing.T) {
	for _, c := range []struct {
		fault string
		key   mca.Key
		words string
	}{
		{"local_overrun=1", errkey.UGNIQueue, "the queue holds 64 events"},
		{"smsg=1", errkey.UGNIShort, "no response from rank 0 to 100 transmissions"},
		{"lookup=1", errkey.UGNILookup, "descriptor error"},
		{"fatal=1", errkey.UGNIRDMA, "the response has an error"},
	} {
		p, in := loopback(t, usual, c.fault)
		_, err := p.Send(0, nil, make([]byte, mux.MaxMessage), false)
		for polls := 0; err == nil && polls < 10; polls++ {
			_, err = p.Poll()
		}
		if !errors.Is(err, c.key) || !strings.Contains(err.Error(), c.words) || len(in.messages) > 0 {
			t.Errorf("%s gave %v, and %d messages", c.fault, err, len(in.messages))
		}
	}
}

func TestNonsenseInAMailboxEndsTheLink(t *testing.T) {
	p, in := loopback(t, usual)
	p.sendFragment(0, fragment{awaited: 1}, tagGetDone, []byte{9, 9, 9, 9}, nil)
	if _, err := p.Poll(); err != nil || !errors.Is(in.lost, errkey.BadFrame) {
		t.Errorf("got %v and %v", err, in.lost)
	}
}
