package proxy

import (
	"github.com/gomca/gomca/internal/plugin/relay"
	"github.com/gomca/gomca/internal/plugin/supervisor"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
)

// pmlModule is a pml in a plugin.
type pmlModule struct {
	*pml.Relay
	*relayed
}

// PML is the pml in a plugin.
func PML(e supervisor.Executable) mca.Component {
	return pml.Component{
		Name: e.Name, Version: e.Version, Aliases: e.Aliases, Priority: int(e.Priority), Needs: e.Needs(), Params: e.Decls(),
		UsesBTL: e.UsesBtl,
		Open: func(env pml.Env) (_ pml.Module, err error) {
			m := new(pmlModule)
			m.relayed, err = openRelay(e, env.Env, env.Engine, func(r *relayed) relay.Handler {
				m.Relay = pml.NewRelay(env, r.channel, e.Arena(), r.staging)
				return m.Relay
			})
			return m, err
		},
	}
}
