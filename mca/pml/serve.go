package pml

import (
	"github.com/gomca/gomca/internal/plugin/relay"
	"github.com/gomca/gomca/internal/plugin/wire"
)

// Serve runs a component as a plugin, and does not return. It is the whole of
// the main function of an executable named mca_pml_NAME.
func Serve(c Component) {
	d := wire.Describe(c.Info())
	d.UsesBtl = c.UsesBTL
	relay.Serve(d, func(env relay.Env) (relay.Module, relay.Handler, error) {
		m, err := c.Open(Env{Env: env.Env, Engine: env.Engine, Net: env.Net})
		return m, newServer(env, m), err
	})
}
