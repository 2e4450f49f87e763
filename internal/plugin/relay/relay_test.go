package relay

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"syscall"
	"testing"

	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/ring"
	"github.com/gomca/gomca/mca/shm"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestStagedBlocksNeverOverlapAndAllGoBack(t *testing.T) {
	var arena shm.Arena
	staging, random := NewStaging(&arena), rand.New(rand.NewPCG(1, 2))
	held := make([][]byte, 40)
	put := func(i int) {
		if block := held[i]; block != nil {
			if block[0] != byte(i) || block[len(block)-1] != byte(i) {
				t.Fatalf("a block of %d bytes was overwritten", len(block))
			}
			check(t, staging.Put(block))
		}
	}
	for range 2000 {
		i := random.IntN(len(held))
		put(i)
		n := 1 + random.IntN(1<<random.IntN(29))
		block, err := staging.Get(n)
		check(t, err)
		if _, shared := arena.Locate(block); !shared || len(block) != n || staging.idle > maxIdle {
			t.Fatalf("asked for %d bytes, and got %d, shared %v, with %d idle", n, len(block), shared, staging.idle)
		}
		held[i], block[0], block[n-1] = block, byte(i), byte(i)
	}
	for i := range held {
		put(i)
	}
	check(t, staging.Close())
	info, err := arena.File().Stat()
	check(t, err)
	if used := info.Sys().(*syscall.Stat_t).Blocks; used > 0 {
		t.Errorf("%d blocks of the arena are still committed", used)
	}
}

// counter expects frames whose words count up.
type counter struct{ next, want uint64 }

func bodyOf(word uint64) []byte { return bytes.Repeat([]byte{byte(word)}, int(word%(MaxQueued+1))) }

func (c *counter) Met() bool { return c.next == c.want }

func (c *counter) Receive(_ uint8, word uint64, body []byte) error {
	if word != c.next || !bytes.Equal(body, bodyOf(word)) {
		return errors.New("a frame is out of order")
	}
	c.next++
	return nil
}

func TestAChannelKeepsOrderPastAFullRing(t *testing.T) {
	engine, err := progress.New(progress.Options{})
	check(t, err)
	a, b, err := ring.Pair(Geometry)
	check(t, err)
	sender, receiver, got := NewChannel(engine, "b"), NewChannel(engine, "a"), &counter{want: 10000}
	check(t, sender.Join(a, new(counter)), receiver.Join(b, got))
	engine.Lock()
	for word := range got.want {
		sender.Send(0, word, bodyOf(word))
	}
	_, overtook := sender.Claim(0, 0, 0)
	err = engine.WaitUntil(got)
	engine.Unlock()
	check(t, err, sender.Close(), receiver.Close(), engine.Close())
	if overtook {
		t.Error("a claim overtook the frames that waited")
	}
}
