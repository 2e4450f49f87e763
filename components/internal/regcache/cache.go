//go:build (ucx || ofi) && cgo

package regcache

import (
	"errors"
	"slices"

	"github.com/gomca/gomca/mca/device"
	"github.com/gomca/gomca/params"
)

// Limit is a parameter of each component that has a cache.
var Limit = params.Size("cache_limit", 1<<30,
	"How much of the program's memory stays registered with fabric hardware between transfers. With 0 every buffer is copied instead.",
	params.Range(0, 1<<50), params.Level(5))

const (
	// shortest is the least that is worth a look-up, which makes a system call.
	shortest   = 16 << 10
	maxEntries = 1024
	maxRefused = 16
)

// Registrar is the part of a [device.Device] that a cache uses.
type Registrar interface {
	Register(memory []byte) (key uintptr, err error)
	Deregister(key uintptr) error
}

type cache struct {
	device  Registrar
	limit   int
	log     changeLog
	entries []entry // the latest to be used is first
	refused []span  // lately, so that they are not tried for each transfer
	err     error   // of a Deregister that had nobody to tell
}

type entry struct {
	span
	key     uintptr
	holders int
	stale   bool // its pages may be gone
}

// New returns the cache that a component's parameters ask for, or nil.
func New(d Registrar, values params.Values) device.Cache {
	if Limit.Get(values) == 0 {
		return nil
	}
	return &cache{device: d, limit: Limit.Get(values)}
}

func (c *cache) Hold(memory []byte) (key uintptr, ok bool) {
	if len(memory) < shortest || !startMonitor() || !c.log.read(c.invalidate) {
		return 0, false
	}
	wanted := spanOf(memory)
	i := slices.IndexFunc(c.entries, func(e entry) bool { return e.contains(wanted) && !e.stale })
	if i < 0 {
		if !c.add(memory) {
			return 0, false
		}
		i = len(c.entries) - 1
	}
	found := c.entries[i]
	found.holders++
	copy(c.entries[1:], c.entries[:i])
	c.entries[0] = found
	return found.key, true
}

func (c *cache) invalidate(changed span) {
	for i := range c.entries {
		if c.entries[i].overlaps(changed) {
			c.entries[i].stale = true
		}
	}
}

func (c *cache) add(memory []byte) bool {
	wanted := spanOf(memory)
	if slices.Contains(c.refused, wanted) {
		return false
	}
	if !watch(memory) {
		c.refuse(wanted)
		return false
	}
	c.evict(c.limit - len(memory))
	key, err := c.device.Register(memory)
	if err != nil && len(c.entries) > 0 {
		c.evict(0) // the limit on locked memory may be the cause
		key, err = c.device.Register(memory)
	}
	if err != nil {
		c.refuse(wanted)
		return false
	}
	c.entries = append(c.entries, entry{span: wanted, key: key})
	return true
}

func (c *cache) refuse(s span) {
	if len(c.refused) == maxRefused {
		c.refused = slices.Delete(c.refused, 0, 1)
	}
	c.refused = append(c.refused, s)
}

// evict ends the registrations that nothing holds, but for the latest that fit in room.
func (c *cache) evict(room int) {
	places := maxEntries
	c.entries = slices.DeleteFunc(c.entries, func(e entry) bool {
		if e.holders > 0 || !e.stale && e.size() <= room && places > 0 {
			room -= e.size()
			places--
			return false
		}
		c.err = errors.Join(c.err, c.device.Deregister(e.key))
		return true
	})
}

func (c *cache) Release(key uintptr) error {
	e := &c.entries[slices.IndexFunc(c.entries, func(e entry) bool { return e.key == key })]
	e.holders--
	if e.stale || e.size() > c.limit {
		c.evict(c.limit)
	}
	return c.err
}

func (c *cache) Trim(all bool) error {
	if len(c.entries) == 0 {
		return c.err
	}
	c.log.read(c.invalidate)
	if all {
		c.evict(0)
	} else {
		c.evict(c.limit)
	}
	return c.err
}
