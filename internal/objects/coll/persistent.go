package coll

import "github.com/gomca/gomca/internal/runtime/core"

// Prepare makes a persistent collective. Every rank must prepare them in the same
// order, but Prepare waits for none. Bad arguments surface at each start's end.
//
// Ranks may start theirs in different orders, so each has a tag, a queue and a
// board to itself.
func (c *Comm) Prepare(call *Call) (*core.Persistent, error) {
	if c == nil {
		return nil, errNil
	}
	c.engine.Lock()
	defer c.engine.Unlock()
	if err := c.usable(); err != nil {
		return nil, err
	}
	c.children++
	c.prepared = (c.prepared + 1) % tags
	own, kept := newComm(c.scope, c.all.me, c.all.peers), call.kept()
	own.parent, own.calls = c, tags+c.prepared
	return core.NewPersistent(func() core.Request { return own.Begin(&kept) }, own.Free), nil
}
