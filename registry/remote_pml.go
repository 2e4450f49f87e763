package registry

import (
	"github.com/gomca/gomca/internal/plugin/relay"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
)

// pmlModule is a pml in a plugin.
type pmlModule struct {
	*pml.Relay
	*relayed
}

func remotePML(e executable) mca.Component {
	return pml.Component{
		Name: e.Name, Version: e.Version, Aliases: e.Aliases, Priority: int(e.Priority), Needs: e.Needs(), Params: e.Decls(),
		UsesBTL: e.UsesBtl,
		Open: func(env pml.Env) (_ pml.Module, err error) {
			m := new(pmlModule)
			m.relayed, err = e.openRelay(env.Env, env.Engine, func(r *relayed) relay.Handler {
				m.Relay = pml.NewRelay(env, r.channel, e.host.arena, r.staging)
				return m.Relay
			})
			return m, err
		},
	}
}
