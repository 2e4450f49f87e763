package stack

import (
	"errors"

	"github.com/gomca/gomca/internal/runtime/frames"
	"github.com/gomca/gomca/internal/runtime/frameworks"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/osc"
	"github.com/gomca/gomca/registry"
)

// oneSided is the lane that OpenSHMEM and windows share. It is made on first use.
type oneSided struct {
	net     *bml.Net
	carrier *frames.Carrier
	tunnel  *frames.Tunnel
}

// Frames returns the carrier of one-sided operations over btls, with room for every
// known peer. A rank calls it before any peer can have a reason to use it. It needs
// the engine locked.
func (st *Stack) Frames() *frames.Carrier {
	lane := &st.oneSided
	if lane.carrier == nil {
		lane.net = st.router.newNet(st.dialOneSided, st.Net)
		lane.carrier = frames.New(st.Engine, lane.net, st.Size)
		lane.tunnel = frames.NewTunnel(st.Engine, st.pml.Module, lane.net)
		st.router.setUser(btl.LaneSPML, lane.net)
	}
	lane.carrier.Grow(st.Procs.Len())
	return lane.carrier
}

func (st *Stack) dialOneSided(peer int) {
	if st.Dials(peer) {
		st.router.dialer(btl.LaneSPML)(peer)
	} else {
		st.oneSided.tunnel.Dial(peer)
	}
}

// Dials reports whether a btl makes this rank a link of its own to a peer. If not,
// frames go through the pml, and the peer must call OpenTunnel. The engine may be locked.
func (st *Stack) Dials(peer int) bool {
	return peer < st.Size && st.router.started.Load() && !st.router.routes[peer].grouped
}

// OpenTunnel has this rank take frames from the pml. It follows Frames, and needs the
// engine locked.
func (st *Stack) OpenTunnel() { st.oneSided.tunnel.Listen() }

// OpenOSC opens every usable osc, and returns them by falling priority. Call it once.
func (st *Stack) OpenOSC() ([]registry.Opened[osc.Module], error) {
	if err := st.spareFabrics(frameworks.OSC); err != nil {
		return nil, err
	}
	arena := st.Selector.Plugins().Arena()
	block, err := arena.Alloc(1) // an arena has no file until it is used
	if err != nil {
		return nil, err
	}
	opened, err := registry.OpenAll(st.Selector, frameworks.OSC, func(c osc.Component, env mca.Env) (osc.Module, error) {
		return c.OpenChecked(osc.Env{Env: env, Arena: arena.File(), Engine: st.Engine})
	})
	return opened, errors.Join(err, arena.Free(block))
}
