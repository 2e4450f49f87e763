// Package bootstraps has the bootstrap components of every program. They have no
// plugins: PMI-1 runs over a descriptor that only the rank inherits.
package bootstraps

import (
	"errors"

	"github.com/gomca/gomca/internal/runtime/pmi"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bootstrap"
)

// PMI1 is bootstrap/pmi1, for mcarun, srun --mpi=pmi2 and Hydra.
var PMI1 = bootstrap.Component{
	Name: "pmi1", Priority: 50,
	Open: func(bootstrap.Env) (bootstrap.Module, error) {
		if !pmi.Launched() {
			return nil, mca.Unavailable(errors.New("neither PMI_FD nor PMI_PORT is set"))
		}
		client, err := pmi.Connect()
		if err != nil {
			return nil, err
		}
		return launchedModule(client), nil
	},
}

// Singleton is bootstrap/singleton, which makes a process a job of one rank.
var Singleton = bootstrap.Component{
	Name: "singleton", Priority: 0,
	Open: func(env bootstrap.Env) (bootstrap.Module, error) {
		client, err := pmi.Alone()
		return &singleton{module: module{client}, settings: env.Params.Settings(), lost: make(chan struct{})}, err
	},
}

type module struct{ *pmi.Client }

func (m module) Place() bootstrap.Place {
	return bootstrap.Place{Rank: m.Rank(), Size: m.Size(), Supervised: m.Supervised()}
}

func (m module) Abort(a bootstrap.Abort) bool { return m.Client.Abort(a.Status, a.Message, a.PeerLost) }

func (m module) Close() error { return m.Finalize() }
