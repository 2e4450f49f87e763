package pml

import (
	"bytes"
	"encoding/hex"
	"errors"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/plugin/relay"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
)

// The figures here are the protocol: changing one needs a new wire.Version.
func TestFramesArePinned(t *testing.T) {
	if got := [...]int{kindPost, kindCancel, kindEager, kindDone, kindCredit, maxEager, eagerCost, eagerCredit}; got != [...]int{0, 1, 2, 3, 4, 4096, 256, 4 << 20} {
		t.Error("the constants are", got)
	}
	if got := [...]Op{Send, SendSync, SendReady, SendBuffered, Recv, Probe, TryProbe, Claim, TryClaim, RecvClaimed}; got != [...]Op{0, 1, 2, 3, 4, 5, 6, 7, 8, 9} {
		t.Error("the operations are", got)
	}
	var sent [commandSize]byte
	c := command{op: Recv, envelope: Envelope{Context: 7, Peer: AnySource, Tag: 9}, offset: 0x100, length: 3, message: 5}
	c.encode(&sent)
	if got := hex.EncodeToString(sent[:]); got != "04000000"+"07000000"+"ffffffff"+"09000000"+"0001000000000000"+"0300000000000000"+"0500000000000000" {
		t.Error("a command is", got)
	}
	if got, ok := decodeCommand(sent[:], 2); !ok || got != c {
		t.Error("it decodes as", got, ok)
	}
	var done [outcomeSize]byte
	r := Request{Message: 5, Status: Status{Peer: 1, Tag: 9, Size: 1 << 32, Matched: true}}
	encodeOutcome(&done, &r)
	if got := hex.EncodeToString(done[:]); got != "01000000"+"09000000"+"0000000001000000"+"0500000000000000"+"01"+"00" {
		t.Error("an outcome is", got)
	}
	if got, message, ok := decodeOutcome(done[:], 2); !ok || got != r.Status || message != 5 {
		t.Error("it decodes as", got, message, ok)
	}
}

const ranks = 2

// arena is shared by every run of a fuzzer, since an arena is never released.
var arena shm.Arena

func lockedEngine(t *testing.T) *progress.Engine {
	engine, err := progress.New(progress.Options{})
	if err != nil {
		t.Fatal(err)
	}
	engine.Lock()
	t.Cleanup(func() {
		engine.Unlock()
		engine.Close()
	})
	return engine
}

// FuzzOutcomes holds the rank to its buffers and its ranks, whatever a plugin says.
func FuzzOutcomes(f *testing.F) {
	for _, s := range []Status{{Size: 8, Matched: true}, {Size: 1 << 40, Matched: true}, {Size: -1, Matched: true}, {Peer: ranks, Matched: true}, {Cancelled: true}} {
		var body [outcomeSize]byte
		encodeOutcome(&body, &Request{Status: s})
		f.Add(uint8(kindDone), uint64(0), body[:])
		f.Add(uint8(kindDone), uint64(1), body[:])
	}
	f.Add(uint8(kindCredit), uint64(1), []byte{})
	staging := relay.NewStaging(&arena)
	f.Fuzz(func(t *testing.T, kind uint8, word uint64, body []byte) {
		engine := lockedEngine(t)
		r := NewRelay(Env{Env: mca.Env{Size: ranks}, Engine: engine}, relay.NewChannel(engine, "a plugin"), &arena, staging)
		memory := bytes.Repeat([]byte{0xaa}, 32)
		request := Request{Op: Recv, Buffer: mca.Buffer{Bytes: memory[:16]}}
		r.Post(&request)
		err := r.Receive(kind, word, body)
		switch s := request.Status; {
		case err != nil && (!errors.Is(err, mca.ErrProtocol) || request.Completion.Done()):
			t.Errorf("refused with %v, and done is %v", err, request.Completion.Done())
		case s.Matched && (s.Size < 0 || s.Peer < 0 || s.Peer >= ranks || s.Tag < 0):
			t.Errorf("took the status %+v", s)
		case bytes.Count(memory[16:], []byte{0xaa}) != 16:
			t.Errorf("the memory is %x", memory)
		case kind == kindCredit && word > 0 && err == nil:
			t.Errorf("took back %d of credit that it had not spent", word)
		case request.Completion.Done() && r.Receive(kind, word, body) == nil:
			t.Error("a request completed twice")
		}
		_ = r.Receive(kindDone, 0, make([]byte, outcomeSize)) // frees its block, if it has one
	})
}

// checked is a pml that checks what it is asked for.
type checked struct {
	Module
	t *testing.T
}

func (c checked) TrySend(Envelope, []byte) bool { return false }

func (c checked) Post(r *Request) {
	if r.Op > RecvClaimed || r.Op != RecvClaimed && (r.Envelope.Peer >= ranks || r.Envelope.Peer < 0 && r.Op.Sends()) {
		c.t.Errorf("posted %+v", r)
	}
	if n := len(r.Buffer.Bytes); n > 0 {
		r.Buffer.Bytes[0] = r.Buffer.Bytes[n-1] // faults unless the arena has both
	}
}

func (checked) Cancel(*Request) {}

// FuzzCommands does the same for a plugin.
func FuzzCommands(f *testing.F) {
	for _, c := range []command{{op: Recv, length: 8}, {length: 1 << 63}, {offset: 1 << 30, length: 1}, {envelope: Envelope{Peer: AnySource}}, {op: 10}} {
		var body [commandSize]byte
		c.encode(&body)
		f.Add(uint8(kindPost), uint64(0), body[:])
		f.Add(uint8(kindPost), uint64(1<<40), body[:])
	}
	f.Add(uint8(kindEager), uint64(0), []byte("\x01\x00\x00\x00data"))
	f.Add(uint8(kindCancel), uint64(0), []byte{})
	if _, err := arena.Alloc(1); err != nil {
		f.Fatal(err)
	}
	fd, err := unix.Dup(int(arena.File().Fd()))
	if err != nil {
		f.Fatal(err)
	}
	rankArena := shm.NewRankArena(os.NewFile(uintptr(fd), "arena"))
	f.Fuzz(func(t *testing.T, kind uint8, word uint64, body []byte) {
		engine := lockedEngine(t)
		s := newServer(relay.Env{Env: mca.Env{Size: ranks}, Arena: rankArena, Channel: relay.NewChannel(engine, "a rank")}, checked{t: t})
		if s.Receive(kind, word, body) == nil && kind == kindPost && s.Receive(kind, word, body) == nil {
			t.Error("a number in use was posted again")
		}
	})
}
