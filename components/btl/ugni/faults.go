package ugni

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

// faults decides what goes wrong in the model. A seed gives each rank a fixed sequence
// for its remote events, another for its gets, and a third for the rest.
type faults struct {
	overrun, recoverable, fatal float64
	localOverrun, short, lookup float64
	shorts, gets, others        *rand.Rand
}

func newFaults(rates []string, seed uint64, rank int) (*faults, error) {
	f := &faults{
		shorts: rand.New(rand.NewPCG(seed, 2*uint64(rank))), gets: rand.New(rand.NewPCG(seed, 2*uint64(rank)+1)),
		others: rand.New(rand.NewPCG(^seed, uint64(rank))),
	}
	kinds := map[string]*float64{
		"overrun": &f.overrun, "recoverable": &f.recoverable, "fatal": &f.fatal,
		"local_overrun": &f.localOverrun, "smsg": &f.short, "lookup": &f.lookup,
	}
	for _, item := range rates {
		kind, text, _ := strings.Cut(item, "=")
		rate := kinds[strings.ToLower(strings.TrimSpace(kind))]
		chance, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if valid := chance >= 0 && chance <= 1; rate == nil || err != nil || !valid {
			return nil, fmt.Errorf("%q is not overrun, local_overrun, smsg, recoverable, fatal or lookup with a chance from 0 to 1, as in overrun=0.01", item)
		}
		*rate = chance
	}
	return f, nil
}

func (f *faults) losesEvent() bool { return f.shorts.Float64() < f.overrun }

func (f *faults) strikes(chance float64) bool { return f.others.Float64() < chance }

func (f *faults) getStatus() status {
	switch {
	case f.gets.Float64() < f.fatal:
		return unrecoverable
	case f.gets.Float64() < f.recoverable:
		return recoverable
	}
	return success
}
