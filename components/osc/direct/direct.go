// Package direct is the osc that maps the memory of a host's ranks into each other,
// so that a put is a copy. It passes each rank's arena to the others, and has no part
// in the traffic.
package direct

import (
	"context"
	"crypto/rand"
	"os"
	"strings"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/handout"
	"github.com/gomca/gomca/mca/osc"
)

// Component is osc/direct.
var Component = osc.Component{Name: "direct", Aliases: []string{"sm", "rdma", "pt2pt"}, Priority: 20, Open: open}

// module gives its arena to whoever knows its address, which holds a secret. Only the
// ranks of its windows are told that, and they may belong to other jobs.
type module struct {
	*handout.Desk
	secret string
}

func open(env osc.Env) (osc.Module, error) {
	desk, err := handout.Open(0)
	if err != nil {
		return nil, mca.Unavailable(err)
	}
	m := module{desk, rand.Text()}
	go desk.Offer(holdersOf(m.secret), env.Arena)
	return m, nil
}

// holdersOf is a job in which every holder of the secret is rank 0.
func holdersOf(secret string) mca.Job {
	return mca.Job{Peers: []mca.Peer{{Rank: 0}}, Secret: []byte(secret)}
}

func (m module) Addr() string { return m.secret + " " + m.Desk.Addr() }

func (m module) Arena(ctx context.Context, peer mca.Peer) (*os.File, error) {
	secret, addr, _ := strings.Cut(peer.Addr, " ")
	files, err := m.Ask(ctx, holdersOf(secret), mca.Peer{Rank: peer.Rank, Addr: addr}, 1)
	if err != nil {
		return nil, err
	}
	return files[0], nil
}
