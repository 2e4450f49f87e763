package frames

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/rma"
)

const testSize = 256

// newTarget returns a carrier without links, whose engine is locked.
func newTarget(t *testing.T, segment []byte) *Carrier {
	engine, err := progress.New(progress.Options{})
	if err != nil {
		t.Fatal(err)
	}
	engine.Lock()
	t.Cleanup(func() {
		engine.Unlock()
		engine.Close()
	})
	c := New(engine, bml.New(bml.Config{Engine: engine, Size: 3, Dial: func(int) {}}), 3)
	c.SetSegment(segment)
	return c
}

func TestMalformedFramesTouchNothing(t *testing.T) {
	segment := make([]byte, testSize)
	c := newTarget(t, segment)
	numbers := func(values ...uint64) []byte { return slices.Clone(c.numbers(values...)) }
	atomic := func(op rma.AtomicOp, width uint8) []byte {
		return slices.Clone(c.encodeAtomic(rma.Atomic{Op: op, Width: width, Operand: 1}))
	}
	asked := &rma.Request{Op: rma.Get, Rank: 1, Data: make([]byte, 8)}
	c.newContext().Post(asked)
	for name, f := range map[string]struct {
		from int
		kind uint8
		word uint64
		body []byte
	}{
		"a put past the end":            {1, kindPut, testSize - 1, []byte{1, 1}},
		"a put whose end wraps":         {1, kindPut, math.MaxUint64, []byte{1, 1}},
		"a get past the end":            {1, kindGet, testSize + 1, numbers(0, 0)},
		"a put to no region":            {1, kindPut, 1 << offsetBits, []byte{1}},
		"a call to the segment":         {1, kindInvoke, 0, []byte{1}},
		"a short get":                   {1, kindGet, 0, numbers(0)},
		"an atomic past the end":        {1, kindApply, testSize, atomic(rma.Add, 8)},
		"a misaligned atomic":           {1, kindApply, 4, atomic(rma.Add, 8)},
		"an atomic of no width":         {1, kindApply, 0, atomic(rma.Add, 0)},
		"an atomic of a strange width":  {1, kindFetch, 0, append(atomic(rma.Add, 64), numbers(0)...)},
		"an unknown atomic":             {1, kindApply, 0, atomic(rma.Xor+1, 4)},
		"a fetch without an id":         {1, kindFetch, 0, atomic(rma.Add, 8)},
		"a flush with a body":           {1, kindFlush, 0, numbers(0)},
		"a confirmation of nothing":     {1, kindConfirmed, 0, nil},
		"an answer to nothing":          {1, kindAnswer, 5, numbers(1)},
		"an answer from another rank":   {2, kindAnswer, 0, numbers(1)},
		"an answer of the wrong length": {1, kindAnswer, 0, numbers(1, 1)},
		"an unknown kind":               {1, bml.MaxKind, 0, numbers(1)},
	} {
		if err := c.Receive(c.net.Endpoint(f.from), f.kind, f.word, f.body); !errors.Is(err, mca.ErrProtocol) {
			t.Errorf("%s: got %v", name, err)
		}
		if slices.Max(slices.Concat(segment, asked.Data)) != 0 || asked.Completion.Done() {
			t.Fatalf("%s had an effect", name)
		}
	}
}

func TestRandomFramesStayInTheSegment(t *testing.T) {
	memory := make([]byte, 3*testSize)
	segment := memory[testSize : 2*testSize]
	c := newTarget(t, segment)
	random := rand.New(rand.NewPCG(1, 1))
	edgy := func() uint64 { return []uint64{0, testSize, 1 << 63}[random.IntN(3)] + random.Uint64N(17) - 8 }
	accepted := 0
	for range 50000 {
		body := append(c.numbers(edgy(), edgy()), byte(random.IntN(8)), byte(4*random.IntN(4)), 1, 1, 1, 1, 1, 1, 1, 1)
		length := []int{0, 8, 16, atomicSize, atomicSize + 8}[random.IntN(5)]
		if c.Receive(c.net.Endpoint(1), uint8(random.IntN(kindConfirmed+2)+confirm*random.IntN(2)), edgy(), slices.Clone(body[:length])) == nil {
			accepted++
		}
	}
	clear(segment)
	if accepted < 1000 || !bytes.Equal(memory, make([]byte, len(memory))) {
		t.Errorf("%d frames were accepted, and left %v around the segment", accepted, memory)
	}
}
