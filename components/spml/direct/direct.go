// Package direct is the spml that maps the segments of a host into each other,
// so that a put is a copy and an atomic is an instruction. It passes each rank's
// file to the others, and then has no part in the traffic.
package direct

import (
	"context"
	"os"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/handout"
	"github.com/gomca/gomca/mca/spml"
)

// Component is spml/direct.
var Component = spml.Component{Name: "direct", Priority: 20, Open: open}

type module struct {
	*handout.Desk
	segment *os.File
}

func open(env spml.Env) (spml.Module, error) {
	desk, err := handout.Open(env.Rank)
	if err != nil {
		return nil, mca.Unavailable(err)
	}
	return module{desk, env.Segment.File}, nil
}

func (m module) Start(ctx context.Context, job mca.Job) (spml.Access, error) {
	segments, err := m.Exchange(ctx, job, m.segment)
	return spml.Access{Segments: segments}, err
}
