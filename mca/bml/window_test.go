package bml

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/rma"
)

func TestPushedDataStaysInTheWindow(t *testing.T) {
	r, window := newStreamRank(t, 0), make([]byte, 8)
	receive := func(word uint64) error { return r.Endpoint(1).receiveTransfer(kindData, word, []byte{1, 2}) }
	if err := receive(windowed); !errors.Is(err, mca.ErrProtocol) {
		t.Errorf("a net without a window gave %v", err)
	}
	r.Expose(rma.Memory(window))
	for _, word := range []uint64{0, windowed - 1, windowed + 7, windowed + 9, math.MaxUint64} {
		if err := receive(word); !errors.Is(err, mca.ErrProtocol) {
			t.Errorf("the word %#x gave %v", word, err)
		}
	}
	succeed(t, receive(windowed+6))
	if !slices.Equal(window, []byte{0, 0, 0, 0, 0, 0, 1, 2}) {
		t.Errorf("the window holds %v", window)
	}
}
