// The btl of a library that carries messages, made with package mux.
package main

import (
	"context"
	"slices"

	"example.org/outside/library"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/mux"
)

func main() { btl.Serve(btl.Component{Name: "outside", Priority: 1, Relays: true, Open: open}) }

func open(env btl.Env) (btl.Module, error) {
	port, err := library.Open(env.Rank)
	if err != nil {
		return nil, err
	}
	return mux.New(env, &transport{Port: port}, mux.Options{})
}

type transport struct {
	*library.Port
	handler mux.Handler
}

func (*transport) Reaches(p btl.Peer) error {
	if !p.SameHost {
		return btl.ErrUnreachable
	}
	return nil
}

func (t *transport) Connect(_ context.Context, job mca.Job, handler mux.Handler) error {
	t.handler = handler
	t.Start(job, handler.Wake)
	return nil
}

func (t *transport) Send(rank int, head, body []byte, _ bool) (bool, error) {
	if err := t.Port.Send(rank, 0, slices.Concat(head, body)); err != nil {
		t.handler.Lost(rank, err)
	}
	return true, nil
}

func (t *transport) Poll() (int, error) {
	messages := t.Take()
	for _, m := range messages {
		t.handler.Receive(m.From, m.Data)
	}
	return len(messages), nil
}

func (t *transport) Arm() (bool, error) { return t.Idle(), nil }

// The library keeps nothing back.
func (*transport) Forget(int)    {}
func (*transport) Flushed() bool { return true }
