package cabi

import "github.com/gomca/gomca/internal/comm"

type communicator struct{ object }
type session struct{ object }
type attribute struct{}

var comms = table[communicator]{kind: commKind}
var sessions = table[session]{kind: sessionKind}

func (*object) deleteAttributes() error { return nil }
func (c *communicator) place() *place   { return &facts.places[c.handle] }
func definePredefined(h handle, name string, inner *comm.Comm) {
	c := &communicator{object{kind: commKind, handle: h, name: name}}
	comms.define(h, c)
	*c.place() = place{h, int32(inner.Rank()), int32(inner.Group().Size())}
}

// Exiting is called as the program exits.
func Exiting() {}
