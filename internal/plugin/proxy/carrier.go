package proxy

import (
	"github.com/gomca/gomca/internal/plugin/carrier"
	"github.com/gomca/gomca/internal/plugin/relay"
	"github.com/gomca/gomca/internal/plugin/supervisor"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/rma"
)

// relayedCarrier is an [rma.Carrier] in a plugin.
type relayedCarrier struct {
	*relayed
	client   *carrier.Client
	contexts wire.CarrierClient
}

func openCarrier(e supervisor.Executable, env mca.Env, engine *progress.Engine, segment []byte, additions ...supervisor.Addition) (_ *relayedCarrier, err error) {
	m := new(relayedCarrier)
	m.relayed, err = openRelay(e, env, engine, func(r *relayed) relay.Handler {
		m.client = carrier.NewClient(e.Framework, engine, segment, r.channel, e.Arena(), r.staging)
		m.contexts = wire.NewCarrierClient(r.Conn)
		return m.client
	}, additions...)
	return m, err
}

func (m *relayedCarrier) NewContext() (rma.Context, error) {
	opened, err := supervisor.Call(m.Process, "OpenContext", m.contexts.OpenContext, &wire.Empty{})
	return &carrierContext{m, opened}, err
}

type carrierContext struct {
	module *relayedCarrier
	opened *wire.Context
}

func (c *carrierContext) Post(r *rma.Request) { c.module.client.Post(c.opened.Number, r) }

func (c *carrierContext) Close() error {
	_, err := supervisor.Call(c.module.Process, "CloseContext", c.module.contexts.CloseContext, c.opened)
	return err
}
