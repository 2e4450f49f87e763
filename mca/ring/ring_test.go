package ring

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
)

type frame struct {
	kind uint8
	word uint64
	body []byte
}

// inbox is a Receiver that keeps everything.
type inbox struct {
	frames []frame
	refuse bool
	ended  error
}

func (b *inbox) Receive(kind uint8, word uint64, body []byte) bool {
	if !b.refuse {
		b.frames = append(b.frames, frame{kind, word, bytes.Clone(body)})
	}
	return !b.refuse
}

func (b *inbox) Ended(cause error) { b.ended = cause }

// member is one slot of a group, with an engine of its own that the test holds locked.
type member struct {
	*Group
	from []*inbox
}

var small = Geometry{RingSize: 1 << 10, Chunks: 3, Depth: 2, Fragment: 4 << 10}

func newGroup(t testing.TB, members int, g Geometry) []member {
	t.Helper()
	set, err := Create(members, g)
	if err != nil {
		t.Fatal(err)
	}
	defer set.Close()
	all := make([]member, members)
	for slot := range all {
		engine, err := progress.New(progress.Options{Crowded: true})
		if err != nil {
			t.Fatal(err)
		}
		h, err := set.Take(slot)
		if err != nil {
			t.Fatal(err)
		}
		engine.Lock()
		m := &all[slot]
		m.Group, err = Join(engine, h, new(shm.Arena))
		if err != nil {
			t.Fatal(err)
		}
		for peer := range members {
			m.from = append(m.from, &inbox{})
			m.Peer(peer).Receiver = m.from[peer]
		}
		t.Cleanup(func() {
			err := m.Close()
			engine.Unlock()
			if err := errors.Join(err, engine.Close()); err != nil {
				t.Error(err)
			}
		})
	}
	return all
}

func randomBody(rng *rand.Rand, p *Peer) []byte {
	limits := []int{17, 100, p.maxInline + 2, 3 * p.maxInline, MaxBody + 1}
	body := make([]byte, rng.IntN(limits[rng.IntN(len(limits))]))
	// Each word looks like the mark that the next lap would put in its place.
	for i := 0; i+8 <= min(len(body), p.maxInline); i += 8 {
		stamp := stampAt(p.head + recordHead + uint64(i+len(p.out)))
		binary.LittleEndian.PutUint64(body[i:], uint64(stamp)<<32|uint64(rng.Uint32()))
	}
	if len(body) > 0 && rng.IntN(2) == 0 {
		body[len(body)-1] = byte(rng.Uint32())
	}
	return body
}

func TestRingsAreSlices(t *testing.T) {
	const members = 3
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 0))
			all := newGroup(t, members, small)
			var sent [members][members][]frame
			for range 6000 {
				from, to := rng.IntN(members), rng.IntN(members)
				if rng.IntN(3) == 0 {
					all[to].from[from].refuse = rng.IntN(8) == 0
					all[to].Poll()
					continue
				}
				p := all[from].Peer(to)
				f := frame{uint8(rng.Uint32()), rng.Uint64(), randomBody(rng, p)}
				if sendSomehow(t, rng, p, f) {
					sent[from][to] = append(sent[from][to], f)
				}
			}
			for to, m := range all {
				for _, in := range m.from {
					in.refuse = false
				}
				for m.Poll() > 0 {
					continue
				}
				for from, in := range m.from {
					same := slices.EqualFunc(in.frames, sent[from][to], func(a, b frame) bool {
						return a.kind == b.kind && a.word == b.word && bytes.Equal(a.body, b.body)
					})
					if !same || in.ended != nil || len(in.frames) < 100 {
						t.Errorf("%d to %d: sent %d frames, got %d, equal: %v, end: %v", from, to, len(sent[from][to]), len(in.frames), same, in.ended)
					}
				}
			}
		})
	}
}

func sendSomehow(t *testing.T, rng *rand.Rand, p *Peer, f frame) bool {
	switch choice := rng.IntN(20); {
	case choice == 0 && len(f.body) > 0:
		block, err := p.group.arena.Alloc(len(f.body))
		if err != nil {
			t.Fatal(err)
		}
		copy(block, f.body)
		_, ok := p.Lend(f.kind, f.word, block)
		return ok
	case choice < 8:
		dst, ok := p.Claim(f.kind, f.word, len(f.body))
		if ok {
			copy(dst, f.body)
			p.Commit()
		}
		return ok
	}
	return p.Send(f.kind, f.word, f.body)
}

func TestADrainedRingTakesAnyBody(t *testing.T) {
	all := newGroup(t, 2, small)
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 5000 {
		if body := randomBody(rng, all[0].Peer(1)); !all[0].Peer(1).Send(0, 0, body) {
			t.Fatalf("frame %d, of %d bytes, found no room", i, len(body))
		}
		all[1].Poll()
		all[1].from[0].frames = nil
	}
}

func TestStampsWrap(t *testing.T) {
	all := newGroup(t, 2, small)
	w, r := all[0].Peer(1), all[1].Peer(0)
	start := uint64(recordAlign<<32 - 2*small.RingSize)
	w.head, r.tail, r.published, *r.myTail = start, start, start, start
	for i := range 200 {
		if !w.Send(1, uint64(i), nil) || all[1].Poll() != 1 || all[1].from[0].frames[i].word != uint64(i) {
			t.Fatalf("frame %d went astray", i)
		}
	}
}

func TestSleepersAreWokenForFramesAndForRoom(t *testing.T) {
	all := newGroup(t, 2, small)
	const count = 3000
	begin := time.Now()
	done := make(chan error)
	go func() {
		in := all[1].from[0]
		done <- all[1].engine.WaitUntil(progress.When(func() bool { return len(in.frames) == count }))
	}()
	for i := range count {
		sent := false
		err := all[0].engine.WaitUntil(progress.When(func() bool {
			sent = sent || all[0].Peer(1).Send(0, uint64(i), make([]byte, i%700))
			return sent
		}))
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := <-done; err != nil {
		t.Fatal(err)
	}
	t.Log("with no spinning:", time.Since(begin))
}

func TestDeathIsToldFromDeparture(t *testing.T) {
	all := newGroup(t, 3, small)
	all[2].engine.Fail(errors.New("crash"))
	if err := errors.Join(all[1].Close(), all[2].Close()); err != nil {
		t.Fatal(err)
	}
	from := all[0].from
	if err := all[0].engine.WaitUntil(progress.When(func() bool { return from[1].ended != nil && from[2].ended != nil })); err != nil {
		t.Fatal(err)
	}
	if !errors.Is(from[1].ended, io.EOF) || !errors.Is(from[2].ended, errDied) {
		t.Errorf("got %v and %v", from[1].ended, from[2].ended)
	}
}

func TestALyingReaderIsCaught(t *testing.T) {
	all := newGroup(t, 2, small)
	*all[1].Peer(0).myTail = 1 << 40
	all[0].Peer(1).Send(0, 0, nil)
	all[0].Poll()
	if err := all[0].from[1].ended; !errors.Is(err, mca.ErrProtocol) {
		t.Errorf("got %v", err)
	}
}

// The figures here are the format: changing one needs a new Version.
func TestLayoutIsPinned(t *testing.T) {
	l := layout{Geometry{RingSize: 16 << 10, Chunks: 32, Depth: 8, Fragment: 32 << 10}, 3}
	got := []int{l.control(0), l.control(2), l.tail(1, 2), l.replySlot(2, 1), l.ring(0, 0), l.ring(2, 1), l.pool(1), l.size()}
	if want := []int{128, 2432, 2304, 2368, 4096, 118784, 2248704, 6443008}; !slices.Equal(got, want) {
		t.Errorf("offsets are %v, want %v", got, want)
	}
	if got, want := string(l.header()), "gomcaRNG\x01\x00\x00\x00\x03\x00\x00\x00\x00\x40\x00\x00\x20\x00\x00\x00\x08\x00\x00\x00\x00\x80\x00\x00"; got != want {
		t.Errorf("the header is %q", got)
	}
	p := newGroup(t, 1, small)[0].Peer(0)
	p.Send(7, 0x1122, []byte("abc"))
	p.Send(9, 1, make([]byte, 300))
	want := "\x07\x0c\x00\x00\x01\x00\x00\x00\x22\x11\x00\x00\x00\x00\x00\x00abc" + strings.Repeat("\x00", 13) +
		"\x09\xb1\x04\x00\x02\x00\x00\x00\x01" + strings.Repeat("\x00", 15)
	if got := string(p.out[:len(want)]); got != want {
		t.Errorf("the records are %q", got)
	}
	p.group.Poll()
	p.Send(5, 2, []byte("z"))
	if got := string(p.give[:17]); got != "\x05\x07\x00\x00\x03\x00\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00z" {
		t.Errorf("the reply slot holds %q", got)
	}
}

func TestAnotherVersionIsRefused(t *testing.T) {
	a, b, err := Pair(small)
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	defer b.Close()
	if _, err := a.Files[0].WriteAt([]byte{9}, 8); err != nil {
		t.Fatal(err)
	}
	if _, _, err := mapGroup(b); err == nil || !strings.Contains(err.Error(), "version 9") {
		t.Errorf("got %v", err)
	}
}

func FuzzHeader(f *testing.F) {
	f.Add(layout{small, 2}.header())
	f.Fuzz(func(t *testing.T, data []byte) {
		var header [headerSize]byte
		copy(header[:], data)
		if l, err := parseHeader(&header); err == nil && (l.size() <= 0 || !bytes.HasPrefix(header[:], l.header())) {
			t.Errorf("%+v was accepted", l)
		}
	})
}

func FuzzRecords(f *testing.F) {
	for _, form := range []uint64{formInline, formPooled, formLent, formPad} {
		for _, length := range []int{0, 1008, 1009, maxLength} {
			f.Add(binary.LittleEndian.AppendUint64(nil, newMark(1, form, length)))
		}
	}
	f.Add(bytes.Repeat([]byte{1}, 200))
	f.Fuzz(func(t *testing.T, data []byte) {
		m := newGroup(t, 1, small)[0]
		p := m.Peer(0)
		m.announce(0)
		copy(p.in, data)
		for at := 0; at < min(len(data), len(p.in)); at += recordAlign {
			binary.LittleEndian.PutUint32(p.in[at+4:], stampAt(uint64(at)))
		}
		for polls := 0; m.Poll() > 0; polls++ {
			if polls > 4*len(p.in) {
				t.Fatal("the reader runs on without a writer")
			}
		}
		if err := m.from[0].ended; err != nil && !errors.Is(err, mca.ErrProtocol) {
			t.Errorf("got %v", err)
		}
	})
}
