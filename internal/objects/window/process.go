package window

import (
	"context"
	"slices"
	"sync"

	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/frameworks"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/osc"
	"github.com/gomca/gomca/mca/shm"
)

// local is what the windows of this process have in common.
var local = common{arenas: map[int]*shm.Remote{}, processes: map[int]*shm.Process{}, windows: map[*Win]bool{}}

type common struct {
	starting   sync.Once
	components []component
	err        error // why there are none
	kernelCopy bool

	mu        sync.Mutex
	arenas    map[int]*shm.Remote  // by peer; their mappings last as long as the process
	processes map[int]*shm.Process // by peer; nil where the kernel's copy is denied

	windows map[*Win]bool // it needs the engine's lock
}

// join adds a window, and returns the open components.
func (c *common) join(w *Win) ([]component, error) {
	c.starting.Do(func() { c.err = c.start(w.process) })
	w.engine.Lock()
	defer w.engine.Unlock()
	c.windows[w] = true
	w.atRelease(func() error {
		w.engine.Lock()
		defer w.engine.Unlock()
		delete(c.windows, w)
		return nil
	})
	return c.components, c.err
}

func (c *common) start(p *core.Process) (err error) {
	c.kernelCopy = frameworks.KernelCopy.Get(p.Settings.Scope(""))
	if err := ownInbox.start(); err != nil {
		return err
	}
	selector := p.Stack.Selector
	relays := selector.Relays()
	c.components, err = p.Stack.OpenOSC()
	if err != nil {
		return err
	}
	selector.Report()
	if selector.Relays() > relays {
		p.AllowForRelays(selector.Relays())
	}
	p.AtFinalize(func() error {
		p.Engine.Lock()
		defer p.Engine.Unlock()
		for w := range c.windows {
			w.epoch.Store(finalized)
		}
		return nil
	})
	p.Engine.Lock()
	defer p.Engine.Unlock()
	p.Engine.OnPeerFailure(func(peer int, cause error) {
		if !c.failPeer(peer, cause) && p.Engine.Outlives(peer) {
			go c.forget(peer)
		}
	})
	return nil
}

// failPeer ends the waits for locks that the dead rank may hold.
func (c *common) failPeer(peer int, cause error) (inWindow bool) {
	for w := range c.windows {
		if _, member := w.rankOf[int32(peer)]; member {
			w.lost = cause
			inWindow = true
		}
	}
	return inWindow
}

// forget unmaps a peer of another job that has gone.
func (c *common) forget(peer int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if arena := c.arenas[peer]; arena != nil {
		_ = arena.Close() // nothing uses it
	}
	delete(c.arenas, peer)
	delete(c.processes, peer)
}

func (c *common) component(name string) component {
	return c.components[slices.IndexFunc(c.components, func(c component) bool { return c.Name == name })]
}

// mapArena returns a part of the arena of a peer on this host.
func (c *common) mapArena(mapper osc.Mapper, peer mca.Peer, offset, size int) ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.arenas[peer.Rank] == nil {
		file, err := mapper.Arena(context.Background(), peer)
		if err != nil {
			return nil, err
		}
		c.arenas[peer.Rank] = shm.NewRemote(file)
	}
	return c.arenas[peer.Rank].Bytes(uint64(offset), size)
}

// attach returns nil if the kernel will not copy to and from a peer on this host.
func (c *common) attach(peer int, identity shm.Identity) *shm.Process {
	c.mu.Lock()
	defer c.mu.Unlock()
	process, tried := c.processes[peer]
	if !tried && c.kernelCopy {
		process, _ = shm.Attach(identity) // frames serve instead
		c.processes[peer] = process
	}
	return process
}
