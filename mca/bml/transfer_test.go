package bml

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/testing/seccomp"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/ring"
	"github.com/gomca/gomca/mca/shm"
)

// ringPair is two ranks that share rings. The receiver fetches the offers that the
// sender announces: on arrival, or once all have come.
type ringPair struct {
	t                *testing.T
	sender, receiver *streamRank
	messages         []*message
	announced        int
}

type message struct {
	from, to     mca.Buffer
	late         bool
	offer        uint64
	sent, landed progress.Completion
}

func newRingPair(t *testing.T, when SingleCopy) *ringPair {
	p := &ringPair{t: t, sender: newStreamRank(t, 0), receiver: newStreamRank(t, 1)}
	p.receiver.Serve(p)
	a, b, err := ring.Pair(ring.DefaultGeometry)
	succeed(t, err)
	for r, h := range map[*streamRank]*ring.Handle{p.sender: a, p.receiver: b} {
		r.config.Arena = new(shm.Arena)
		r.SetSingleCopy(when)
		ranks := []int{0, 1}
		ranks[h.Slot] = -1
		succeed(t, r.AttachGroup(h, ranks, Route{Name: "test"}))
	}
	return p
}

func (p *ringPair) Receive(from *Endpoint, kind uint8, word uint64, _ []byte) error {
	p.announced++
	if kind == 0 {
		m := p.messages[p.announced-1]
		m.offer = word
		if !m.late {
			from.Fetch(word, m.to.Size(), &m.to, &m.landed)
		}
	}
	return nil
}

// move returns once both sides are done with the messages.
func (p *ringPair) move(messages ...*message) {
	p.receiver.locked(func() { p.messages, p.announced = messages, 0 })
	p.sender.locked(func() {
		ep := p.sender.Endpoint(1)
		for _, m := range messages {
			offer := ep.Offer(&m.from, &m.sent)
			ep.SendControl(0, offer, nil)
			ep.SendAhead(offer)
		}
		ep.SendControl(1, 0, nil)
	})
	succeed(p.t, p.receiver.await(func() bool { return p.announced > len(messages) }))
	p.receiver.locked(func() {
		for _, m := range messages {
			if m.late {
				p.receiver.Endpoint(0).Fetch(m.offer, m.to.Size(), &m.to, &m.landed)
			}
		}
	})
	received := make(chan error)
	go func() {
		var err error
		for _, m := range messages {
			err = errors.Join(err, p.receiver.await(m.landed.Done))
		}
		received <- err
	}()
	for _, m := range messages {
		succeed(p.t, p.sender.await(m.sent.Done))
	}
	succeed(p.t, <-received)
}

// plainLayout hides from a transfer that its buffer is contiguous.
type plainLayout int

func (l plainLayout) Size() int                           { return int(l) }
func (plainLayout) Pack(dst, memory []byte, offset int)   { copy(dst, memory[offset:]) }
func (plainLayout) Unpack(memory, src []byte, offset int) { copy(memory[offset:], src) }

// exercise moves batches of messages that differ in size, layout and timing.
func (p *ringPair) exercise(batches int) {
	random, data := rand.New(rand.NewPCG(3, 4)), noise(5, 3<<20)
	sizes := []int{0, 100, minNear - 1, minNear, minNear + 1, 100_003, 100_003, 100_003, 2*maxStep + 4097}
	buffer := func(memory []byte) mca.Buffer {
		if random.IntN(6) == 0 {
			return mca.Buffer{Bytes: memory, Layout: plainLayout(len(memory))}
		}
		return mca.Buffer{Bytes: memory}
	}
	for range batches {
		batch := make([]*message, 1+random.IntN(3))
		for i := range batch {
			size := sizes[random.IntN(len(sizes))]
			wanted := size
			if random.IntN(5) == 0 {
				wanted = min(size, sizes[random.IntN(len(sizes))])
			}
			batch[i] = &message{from: buffer(data[random.IntN(4096):][:size]), to: buffer(make([]byte, wanted)), late: random.IntN(3) == 0}
		}
		p.move(batch...)
		for _, m := range batch {
			succeed(p.t, errors.Join(m.sent.Err, m.landed.Err))
			if !bytes.HasPrefix(m.from.Bytes, m.to.Bytes) {
				p.t.Fatalf("%d of %d bytes arrived wrong", m.to.Size(), m.from.Size())
			}
		}
	}
}

func TestTransfersOverRings(t *testing.T) {
	for _, when := range []SingleCopy{SingleCopyAuto, SingleCopyAlways, SingleCopyNever} {
		t.Run(string(when), func(t *testing.T) { newRingPair(t, when).exercise(60) })
	}
}

func needSingleCopy(t *testing.T) {
	if _, err := shm.Attach(shm.Self()); err != nil {
		t.Skip(err)
	}
}

func TestTransfersUnderSeccomp(t *testing.T) {
	const variable = "BML_TEST_FILTERED"
	for name, test := range map[string]struct {
		action string
		call   uint32
		before int // batches that go before the filter
	}{
		"kill":         {"kill", unix.SYS_PROCESS_VM_READV, 0},
		"errno":        {"errno", unix.SYS_PROCESS_VM_WRITEV, 0},
		"later-reads":  {"errno", unix.SYS_PROCESS_VM_READV, 10},
		"later-writes": {"errno", unix.SYS_PROCESS_VM_WRITEV, 10},
	} {
		t.Run(name, func(t *testing.T) {
			if os.Getenv(variable) == "" {
				needSingleCopy(t)
				child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
				child.Env = append(os.Environ(), variable+"=1")
				if out, err := child.CombinedOutput(); err != nil {
					t.Fatalf("%v: %s", err, out)
				}
				return
			}
			p := newRingPair(t, SingleCopyAlways)
			p.exercise(test.before)
			succeed(t, seccomp.Filter(seccomp.Actions[test.action], test.call))
			p.exercise(10)
		})
	}
}

func TestBadBufferFailsItsTransferAlone(t *testing.T) {
	needSingleCopy(t)
	const size = 1 << 20
	p := newRingPair(t, SingleCopyAlways)
	for _, hole := range []int{0, size - os.Getpagesize()} { // in the half of each side
		bad, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
		succeed(t, err)
		succeed(t, unix.Mprotect(bad[hole:][:os.Getpagesize()], unix.PROT_NONE))
		good := make([]byte, size)
		for _, m := range []*message{
			{from: mca.Buffer{Bytes: bad}, to: mca.Buffer{Bytes: good}},
			{from: mca.Buffer{Bytes: good}, to: mca.Buffer{Bytes: bad}},
		} {
			p.move(m)
			if !errors.Is(m.sent.Err, errkey.BadBuffer) || !errors.Is(m.landed.Err, errkey.BadBuffer) {
				t.Errorf("the sender got %v, and the receiver %v", m.sent.Err, m.landed.Err)
			}
		}
		succeed(t, unix.Munmap(bad))
	}
	p.exercise(5)
}

// The kernel cannot reach secret memory for another process, as it cannot a device's.
func TestUnreachableBufferGoesInFrames(t *testing.T) {
	const size = 64 << 10
	fd, err := unix.MemfdSecret(0)
	if err != nil {
		t.Skip(err)
	}
	defer unix.Close(fd)
	succeed(t, unix.Ftruncate(fd, size))
	secret, err := unix.Mmap(fd, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		t.Skip(err)
	}
	p, want, got := newRingPair(t, SingleCopyAlways), noise(6, size), make([]byte, size)
	p.move(&message{from: mca.Buffer{Bytes: want}, to: mca.Buffer{Bytes: secret}})
	p.move(&message{from: mca.Buffer{Bytes: secret}, to: mca.Buffer{Bytes: got}})
	if !bytes.Equal(got, want) {
		t.Error("the data arrived wrong")
	}
	succeed(t, unix.Munmap(secret))
}

// Whoever maps a buffer anew must first see the end of the peer's writes to it.
func TestAwaitSingleCopies(t *testing.T) {
	needSingleCopy(t)
	const size = 8 * maxStep
	p := newRingPair(t, SingleCopyAlways)
	m := &message{from: mca.Buffer{Bytes: noise(7, size)}, to: mca.Buffer{Bytes: make([]byte, size)}}
	var offer uint64
	p.sender.locked(func() { offer = p.sender.Endpoint(1).Offer(&m.from, &m.sent) })
	sent := make(chan error, 1)
	go func() { sent <- p.sender.await(m.sent.Done) }()
	p.receiver.locked(func() {
		p.receiver.Endpoint(0).Fetch(offer, size, &m.to, &m.landed)
		succeed(t, p.receiver.AwaitSingleCopies())
		if !m.landed.Done() || !bytes.Equal(m.to.Bytes, m.from.Bytes) {
			t.Error("the wait ended while the sender could still write")
		}
	})
	succeed(t, <-sent)
}

// The receiver ends its part while the sender's engine is locked, and so does nothing.
func TestACrowdedReceiverReadsAlone(t *testing.T) {
	needSingleCopy(t)
	p := newRingPair(t, SingleCopyAuto)
	p.exercise(1)
	for _, wanted := range []int{maxStep, 1000} {
		m := &message{from: mca.Buffer{Bytes: noise(9, maxStep)}, to: mca.Buffer{Bytes: make([]byte, wanted)}}
		p.sender.locked(func() {
			p.sender.engine.SetOptions(progress.Options{Crowded: true})
			ep := p.sender.Endpoint(1)
			offer := ep.Offer(&m.from, &m.sent)
			source := ep.Source(&m.from)
			p.receiver.locked(func() {
				p.receiver.Endpoint(0).FetchFrom(source, offer, wanted, &m.to, &m.landed)
				if !m.landed.Done() || !bytes.HasPrefix(m.from.Bytes, m.to.Bytes) {
					t.Errorf("%d bytes have not arrived", wanted)
				}
			})
		})
		succeed(t, p.sender.await(m.sent.Done))
	}
}
