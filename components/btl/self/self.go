// Package self is the btl by which a rank reaches itself: a ring of one member.
package self

import (
	"context"
	"errors"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/ring"
)

// Component is btl/self.
var Component = btl.Component{
	Name: "self", Priority: 100, Scope: btl.ScopeSelf, EagerLimit: btl.MaxBody,
	Open: func(env btl.Env) (btl.Module, error) { return module{rank: env.Rank}, nil },
}

type module struct {
	btl.NoDial
	rank int
}

func (module) Addr() string { return "" }

func (m module) Reaches(p btl.Peer) error {
	if p.Rank != m.rank {
		return errors.New("reaches only its own rank")
	}
	return nil
}

func (module) Start(context.Context, mca.Job) (*btl.Ring, error) {
	set, err := ring.Create(1, ring.DefaultGeometry)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	return set.Take(0)
}

func (module) Close() error { return nil }
