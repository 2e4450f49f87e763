package btl

import (
	"context"
	"errors"
)

// Intercept returns a module whose links are ports: what wrap makes of a port
// over each link of m, which must not use rings. It suits a btl that sees or
// changes the frames of another. The component must set Relays.
func Intercept(m Module, wrap func(Peer, Port) Port) Module { return intercepted{m, wrap} }

type intercepted struct {
	Module
	wrap func(Peer, Port) Port
}

func (m intercepted) Dial(ctx context.Context, p Peer, l Lane) (Link, error) {
	link, err := m.Module.Dial(ctx, p, l)
	if err != nil {
		return Link{}, err
	}
	return m.intercept(p, link)
}

func (m intercepted) Accept(ctx context.Context) (Peer, Lane, Link, error) {
	p, l, link, err := m.Module.Accept(ctx)
	if err == nil {
		link, err = m.intercept(p, link)
	}
	return p, l, link, err
}

func (m intercepted) intercept(p Peer, link Link) (Link, error) {
	switch {
	case link.Stream != nil:
		return Link{Port: m.wrap(p, newStreamPort(link.Stream))}, nil
	case link.Port != nil:
		return Link{Port: m.wrap(p, link.Port)}, nil
	}
	return Link{}, errors.Join(errors.New("only streams and ports can be intercepted"), link.Close())
}
