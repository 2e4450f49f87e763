// Package mca is the component model that every framework shares.
//
// A component is described (an [Info]), opened (it declines with a reason, or
// gives a module), started once every rank has published its address, used,
// and closed. It is written once, against the contract of its framework, and
// runs unchanged linked into a rank or as a plugin process.
package mca

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/gomca/gomca/params"
)

// Version is the release of gomca.
const Version = "0.2.0"

// Info is what can be said of a component without opening it.
type Info struct {
	Framework string
	Name      string
	Version   string
	Aliases   []string // other names; one with a framework, such as "mtl/ofi", serves only its parameters
	Priority  int      // the default, from 0 to 100
	// Relays reports that the component must see each message, so that as a
	// plugin it stays on the data path.
	Relays bool
	Needs  Needs
	Params []params.Spec // with names local to the component
}

// AliasPrefixes are the other beginnings of its parameters' names.
func (i Info) AliasPrefixes() (prefixes []string) {
	for _, alias := range i.Aliases {
		if !strings.Contains(alias, "/") {
			alias = i.Framework + "/" + alias
		}
		prefixes = append(prefixes, strings.Replace(alias, "/", "_", 1))
	}
	return prefixes
}

// Needs says when a component that the user has not named is worth opening. It
// is data, so that a plugin that cannot win is not even started.
type Needs struct {
	// Devices are patterns for [filepath.Glob]. If there are any, one must match.
	Devices []string
	// ByName keeps the component closed until the user names it.
	ByName bool
	// Variable, if not empty, names one that the environment must have. A rank unsets that
	// of its bootstrap, so that its children do not take its place in the job.
	Variable string
	// BetweenHosts marks a component for a fabric, which shared memory beats within a host.
	// It gives way to the others in a job on one host, and as a pml if any rank cannot open it.
	BetweenHosts bool
}

// Unmet returns why the component should be left unopened, or nil.
func (n Needs) Unmet() error {
	if n.ByName {
		return errors.New("it is selected only by name")
	}
	if n.Variable != "" && os.Getenv(n.Variable) == "" {
		return fmt.Errorf("%s is not set", n.Variable)
	}
	if len(n.Devices) == 0 {
		return nil
	}
	for _, pattern := range n.Devices {
		if found, _ := filepath.Glob(pattern); len(found) > 0 { // a bad pattern finds nothing
			return nil
		}
	}
	return fmt.Errorf("this host has no device for it (%s); ask for it by name to run it without", strings.Join(n.Devices, ", "))
}

// Env is what a component is opened with.
type Env struct {
	Rank, Size int
	Requested  bool          // the user has named the component in the framework's list
	Params     params.Values // the component's own parameters
	Log        hclog.Logger  // never for use per message
	Stats      Stats         // takes the component's statistics
}

// Module is what the open components of every framework have in common.
type Module interface{ Close() error }

// AddrOf returns what peers need to reach a module, if it has a method Addr.
func AddrOf(m Module) string {
	if addressed, ok := m.(interface{ Addr() string }); ok {
		return addressed.Addr()
	}
	return ""
}

// DetailOf returns what a module says of itself in the report, such as its device,
// if it is a [fmt.Stringer].
func DetailOf(m Module) string {
	if described, ok := m.(fmt.Stringer); ok {
		return described.String()
	}
	return ""
}

// Peer is a rank of the job, possibly this one, as a component sees it.
type Peer struct {
	Rank     int
	SameHost bool
	Addr     string // what this component's module published on that rank
}

// Job is what a module learns once every rank has published its address.
type Job struct {
	Peers   []Peer // in rank order
	Secret  []byte // random, the same on every rank; never to be sent or logged
	Rank    int    // this one
	Encrypt Encryption
}

// Encryption says which streams the framework encrypts. It is the value of btl_tcp_encrypt.
type Encryption string

// The choices. An empty one is EncryptAuto.
const (
	EncryptAuto   Encryption = "auto" // those between hosts
	EncryptAlways Encryption = "always"
	EncryptNever  Encryption = "never"
)

// Encrypts reports whether a stream to p is to be encrypted.
func (j Job) Encrypts(p Peer) bool {
	return j.Encrypt == EncryptAlways || j.Encrypt != EncryptNever && !p.SameHost
}
