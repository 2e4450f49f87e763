package relay

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/ring"
	"github.com/gomca/gomca/mca/shm"
)

// The toy framework has one command, which fills a part of its buffer with a byte.
var toyFormat = Format{Framework: "toy", Post: 7, Eager: 5, Done: 3, Credit: 1, InitialCredit: 1000, FrameCost: 10, ByteCost: 1}

type fill struct {
	done   progress.Completion
	data   []byte
	value  byte
	length int
}

// toy is both halves of a relay. Its plugin holds operations until it is told.
type toy struct {
	engine *progress.Engine
	client *Client[fill]
	server *Server[fill]
	held   []*Operation[fill]
	placed map[uint64][]byte // what the plugin would map, by number
}

func newToy(t *testing.T) *toy {
	engine, err := progress.New(progress.Options{})
	check(t, err)
	a, b, err := ring.Pair(Geometry)
	check(t, err)
	arena := new(shm.Arena)
	rank, plugin := NewChannel(engine, "the plugin"), NewChannel(engine, "the rank")
	y := &toy{engine: engine, placed: map[uint64][]byte{}}
	y.client = NewClient(toyFormat, rank, arena, NewStaging(arena), func(_ *fill, outcome []byte) (int, bool) {
		return int(binary.LittleEndian.Uint32(outcome)), true
	})
	y.server = NewServer(toyFormat, plugin, func(op *Operation[fill]) []byte {
		return binary.LittleEndian.AppendUint32(nil, uint32(op.Request.length))
	})
	check(t, rank.Join(a, y.client), plugin.Join(b, y))
	engine.Lock()
	t.Cleanup(func() {
		failure := engine.Err()
		engine.Unlock()
		check(t, failure, rank.Close(), plugin.Close(), engine.Close())
	})
	return y
}

func (y *toy) Receive(kind uint8, word uint64, body []byte) error {
	if kind == toyFormat.Eager {
		op, _ := y.server.BeginEager(body)
		y.held = append(y.held, op)
		return nil
	}
	op := y.server.Begin(word)
	if op == nil {
		return toyFormat.BadFrame(kind, word, body)
	}
	op.Request = fill{data: y.placed[word], value: body[0], length: int(body[1])}
	y.held = append(y.held, op)
	return nil
}

func (y *toy) settle() {
	for y.engine.Turn() > 0 {
		continue
	}
}

func (y *toy) complete(i int) {
	op := y.held[i]
	y.held = slices.Delete(y.held, i, i+1)
	copy(op.Request.data, bytes.Repeat([]byte{op.Request.value}, op.Request.length))
	op.Completed()
}

func TestEagerFramesStopAtTheCreditAndGoOnWhenRepaid(t *testing.T) {
	y := newToy(t)
	for round := range 3 {
		sent := 0
		for {
			if _, ok := y.client.ClaimEager(0, 0, 115); !ok {
				break
			}
			y.client.Commit()
			sent++
			y.settle()
		}
		if sent != 8 || len(y.held) != 8 {
			t.Fatalf("round %d: a credit of 1000 paid for %d frames of 125, and %d arrived", round, sent, len(y.held))
		}
		for len(y.held) > 0 {
			y.complete(0)
		}
		y.settle()
	}
}

func TestRequestsCompleteInAnyOrderWithWhatTheyReceived(t *testing.T) {
	y, random := newToy(t), rand.New(rand.NewPCG(3, 4))
	requests := make([]fill, 2000)
	for i := range requests {
		r := &requests[i]
		*r = fill{data: make([]byte, 1+random.IntN(200)), value: byte(1 + i%255), length: random.IntN(256)}
		pending := y.client.Begin(r, &r.done)
		y.client.Place(pending, mca.Buffer{Bytes: r.data}, Incoming)
		y.placed[pending.Number] = pending.staged
		y.client.Post(pending, []byte{r.value, byte(r.length)})
		y.settle()
		for len(y.held) > random.IntN(30) || i == len(requests)-1 && len(y.held) > 0 {
			y.complete(random.IntN(len(y.held)))
		}
	}
	y.settle()
	for i, r := range requests {
		want := make([]byte, len(r.data))
		copy(want, bytes.Repeat([]byte{r.value}, r.length))
		if !r.done.Done() || !bytes.Equal(r.data, want) {
			t.Fatalf("request %d: done is %v, and it holds %x, not %x", i, r.done.Done(), r.data, want)
		}
	}
}
