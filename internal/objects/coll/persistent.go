package coll

import (
	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/internal/runtime/core"
)

// Prepare makes a persistent collective. Every rank must prepare them in the same
// order, but Prepare waits for none. Bad arguments surface at each start's end.
//
// Ranks may start theirs in different orders, so each has a tag, a queue and a
// segment to itself.
func (c *Comm) Prepare(call *Call) (*core.Persistent, error) {
	if c == nil {
		return nil, errNil
	}
	c.engine.Lock()
	defer c.engine.Unlock()
	if err := c.usable(); err != nil {
		return nil, err
	}
	c.prepared = (c.prepared + 1) % hashedTags
	own, kept := newComm(c.scope, c.all.me, c.all.peers), call.kept()
	own.parent, own.fixedTag = c, hashedTags+c.prepared
	own.lost = c.lost
	if c.children == nil {
		c.children = map[*Comm]bool{}
	}
	c.children[own] = true
	return core.NewPersistent(func() core.Request { return own.Begin(&kept) }, own.Free), nil
}

// A persistent collective's tag has no room for a signature, and its arguments
// never change. So the ranks compare signatures once, at the first start.

// extremes holds the largest terms and size of some signatures, and the
// complements of the smallest.
type extremes struct{ terms, size, notTerms, notSize uint64 }

func (s *schedule) compareSignatures() {
	c := s.comm
	mine := c.first
	all := s.scratch(elem.Size[extremes]())
	elem.Slice[extremes](all)[0] = extremes{mine.terms, uint64(mine.size), ^mine.terms, ^uint64(mine.size)}
	s.op = reduce.For(reduce.Max, reduce.Uint64)
	s.followWith(Allreduce, plain(all), plain(all))
	if c.remote != nil {
		if c.all.me == 0 {
			theirs := s.scratch(len(all))
			s.swap(c.remote[0], all, c.remote[0], theirs)
			s.combine(all, all, theirs)
		}
		s.followWith(Bcast, nothing, plain(all))
	}
	s.add(judgeSignatures, 0).source = plain(all)
}

func (c *Comm) judgeSignatures(all extremes) {
	for _, theirs := range []signature{{all.terms, int(all.size)}, {^all.notTerms, int(^all.notSize)}} {
		if theirs != c.first {
			c.broken = disagreement("another rank", c.first, theirs)
		}
	}
}
