// Package signature has MPI's type signatures: the sequence of basic types in a
// message, apart from where they lie. Two ranks compare theirs by a hash.
package signature

import (
	"fmt"
	"hash/fnv"
	"math/bits"
	"strings"
)

// Source is a type of some language, whose signature is worked out only if it is needed.
type Source interface{ Signature() *Signature }

// Signature is that of one item. A message is any number of items, of which the last may be cut short.
type Signature struct {
	name    string // of a basic type, or of a sequence that has one
	size    int
	digest  digest
	parts   []Part // nil for a basic type
	untyped bool
}

// Part is some items of one signature.
type Part struct {
	Of    *Signature
	Count int
}

// Basic is a type that matches all others of its class, such as "int32", whatever their names.
func Basic(name, class string, size int) *Signature {
	h := fnv.New64a()
	h.Write([]byte(class))
	return &Signature{name: name, size: size, digest: digest{sum: h.Sum64() % prime, shift: base}}
}

// Untyped is bytes that match any signature. So does a sequence that holds them.
func Untyped(name string) *Signature {
	return &Signature{name: name, size: 1, digest: empty, untyped: true}
}

// Sequence joins parts. The name may be empty.
func Sequence(name string, parts ...Part) *Signature {
	s := &Signature{name: name, digest: empty}
	for _, p := range parts {
		if p.Count == 0 || p.Of.size == 0 {
			continue
		}
		s.size += p.Count * p.Of.size
		s.digest = s.digest.then(p.Of.digest.times(p.Count))
		s.untyped = s.untyped || p.Of.untyped
		if last := len(s.parts) - 1; last >= 0 && s.parts[last].Of == p.Of {
			s.parts[last].Count += p.Count
		} else {
			s.parts = append(s.parts, p)
		}
	}
	return s
}

// Hash stands for the basic types of a message.
type Hash uint64

// No sequence of basic types has these hashes.
const (
	anything Hash = prime + iota
	partial       // the message ends inside a basic type
)

// Matches reports whether a send and a receive agree.
func (h Hash) Matches(other Hash) bool { return h == other || h == anything || other == anything }

// Hash is that of a message of so many bytes. A nil signature is untyped.
func (s *Signature) Hash(bytes int) Hash {
	if s == nil || s.untyped || s.size == 0 {
		return anything
	}
	d, whole := s.prefix(bytes)
	if !whole {
		return partial
	}
	return Hash(d.sum)
}

func (s *Signature) prefix(bytes int) (d digest, whole bool) {
	d = s.digest.times(bytes / s.size)
	rest := bytes % s.size
	for _, p := range s.parts {
		length := p.Count * p.Of.size
		if rest < length {
			tail, whole := p.Of.prefix(rest)
			return d.then(tail), whole
		}
		d = d.then(p.Of.digest.times(p.Count))
		rest -= length
	}
	return d, rest == 0
}

// maxPartsShown keeps the words for a long structure short.
const maxPartsShown = 4

// String names the basic types, as "MPI_INT" or "{2 MPI_INT, MPI_DOUBLE}".
func (s *Signature) String() string {
	switch {
	case s == nil:
		return "bytes"
	case s.name != "":
		return s.name
	case len(s.parts) == 1: // the count follows from a message's length
		return s.parts[0].Of.String()
	}
	var words []string
	for _, p := range s.parts[:min(len(s.parts), maxPartsShown)] {
		words = append(words, p.words())
	}
	if len(s.parts) > maxPartsShown {
		words = append(words, "...")
	}
	return "{" + strings.Join(words, ", ") + "}"
}

func (p Part) words() string {
	for p.Of.name == "" && len(p.Of.parts) == 1 {
		p = Part{p.Of.parts[0].Of, p.Count * p.Of.parts[0].Count}
	}
	if p.Count == 1 {
		return p.Of.String()
	}
	return fmt.Sprint(p.Count, " ", p.Of)
}

// digest is a polynomial hash, so that of a repeated or joined sequence follows from those of its parts.
type digest struct {
	sum   uint64
	shift uint64 // base, to the power of the number of elements
}

const (
	prime = 1<<61 - 1
	base  = 0x1e3779b97f4a7c15
)

var empty = digest{shift: 1}

func (d digest) then(next digest) digest {
	return digest{(d.sum + multiply(d.shift, next.sum)) % prime, multiply(d.shift, next.shift)}
}

func (d digest) times(count int) digest {
	total := empty
	for ; count > 0; count /= 2 {
		if count%2 == 1 {
			total = total.then(d)
		}
		d = d.then(d)
	}
	return total
}

func multiply(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return bits.Rem64(high, low, prime)
}
