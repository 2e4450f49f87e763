package record

import (
	"hash/fnv"

	"github.com/gomca/gomca/internal/elem"
)

// allUpTo is how many collectives of a series are all reported. Ever fewer of the
// later ones are, so that the launcher's work grows only with the logarithm of their number.
const allUpTo = 1024

// Weight is how many collectives a reported one stands for.
func (i Instance) Weight() uint64 { return i.Number/allUpTo + 1 }

// sampled gives the same on every rank. A hash keeps it out of step with the program's loops.
func (i Instance) sampled() bool {
	weight := i.Weight()
	return weight == 1 || (i.Number*0x9e3779b97f4a7c15>>32)%weight == 0
}

// hash is the same in every process.
func hash(words ...uint64) uint64 {
	h := fnv.New64a()
	h.Write(elem.Bytes(words))
	return h.Sum64()
}
