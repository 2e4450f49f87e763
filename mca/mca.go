// Package mca is the component model that every framework shares.
//
// A component is described (an [Info]), opened (it declines with a reason, or
// gives a module), started once every rank has published its address, used,
// and closed. It is written once, against the contract of its framework, and
// runs unchanged linked into a rank or as a plugin process.
package mca

import (
	"github.com/hashicorp/go-hclog"

	"github.com/gomca/gomca/params"
)

// Version is the release of gomca.
const Version = "0.1.0"

// Info is what can be said of a component without opening it.
type Info struct {
	Framework string
	Name      string
	Version   string
	Aliases   []string
	Priority  int // the default, from 0 to 100
	// Relays reports that the component must see each message, so that as a
	// plugin it stays on the data path.
	Relays bool
	Params []params.Spec // with names local to the component
}

// Env is what a component is opened with.
type Env struct {
	Rank, Size int
	Params     params.Values // the component's own parameters
	Log        hclog.Logger  // never for use per message
}

// Peer is a rank of the job, possibly this one, as a component sees it.
type Peer struct {
	Rank     int
	SameHost bool
	Addr     string // what this component's module published on that rank
}

// Job is what a module learns once every rank has published its address.
type Job struct {
	Peers  []Peer // in rank order
	Secret []byte // random, the same on every rank; never to be sent or logged
}
