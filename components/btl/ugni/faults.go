package ugni

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

// faults decides what goes wrong in the model. A seed gives each rank a fixed
// sequence for its short messages and another for its gets.
type faults struct {
	overrun, recoverable, fatal float64
	shorts, gets                *rand.Rand
}

func newFaults(rates []string, seed uint64, rank int) (*faults, error) {
	f := &faults{shorts: rand.New(rand.NewPCG(seed, 2*uint64(rank))), gets: rand.New(rand.NewPCG(seed, 2*uint64(rank)+1))}
	kinds := map[string]*float64{"overrun": &f.overrun, "recoverable": &f.recoverable, "fatal": &f.fatal}
	for _, item := range rates {
		kind, text, _ := strings.Cut(item, "=")
		rate := kinds[strings.ToLower(strings.TrimSpace(kind))]
		chance, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if valid := chance >= 0 && chance <= 1; rate == nil || err != nil || !valid {
			return nil, fmt.Errorf("%q is not overrun, recoverable or fatal with a chance from 0 to 1, as in overrun=0.01", item)
		}
		*rate = chance
	}
	return f, nil
}

func (f *faults) losesEvent() bool { return f.shorts.Float64() < f.overrun }

func (f *faults) getStatus() status {
	switch {
	case f.gets.Float64() < f.fatal:
		return unrecoverable
	case f.gets.Float64() < f.recoverable:
		return recoverable
	}
	return success
}
