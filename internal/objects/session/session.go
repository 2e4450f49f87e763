// Package session has MPI's sessions, by which a part of a program makes communicators
// without Init, for every interface above the core.
package session

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/gomca/gomca/internal/objects/comm"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca/pml"
)

// The names of the process sets.
const (
	World = "mpi://WORLD"
	Self  = "mpi://SELF"
)

// ProcessSets is indexed by comm.Predefined.
var ProcessSets = []string{comm.World: World, comm.Self: Self}

// Members returns the group of a process set. Letter case does not count, as in other MPIs.
func Members(p *core.Process, name string) (*comm.Group, error) {
	i := slices.IndexFunc(ProcessSets, func(set string) bool { return strings.EqualFold(set, name) })
	if i < 0 {
		return nil, fmt.Errorf("%w: %q is none of the process sets %q", core.ErrArg, name, ProcessSets)
	}
	return comm.Predefined(i).Group(p), nil
}

// Group is Members for a program that means to communicate. No communicator can be made until
// every rank has started, so a rank begins to here, even if it turns out to be a member of none.
func Group(p *core.Process, name string) (*comm.Group, error) {
	g, err := Members(p, name)
	if err == nil {
		p.StartSoon()
	}
	return g, err
}

// Tag turns the text that tells creations apart into a tag.
func Tag(text string) int { return int(crc32.ChecksumIEEE([]byte(text)) & pml.MaxTag) }

// NewComm makes a communicator of a group, whose members all call it with the same tag.
func NewComm(p *core.Process, g *comm.Group, tag string) (*comm.Comm, error) {
	if err := p.Start(); err != nil {
		return nil, err
	}
	return comm.World.Of(p).CreateGroup(g, Tag(tag))
}
