// A btl that damages the longer frames that it receives.
package main

import (
	"github.com/gomca/gomca/components/btl/tcp"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/params"
)

func main() {
	btl.Serve(btl.Component{Name: "corrupt", Relays: true, Open: func(env btl.Env) (btl.Module, error) {
		env.Params = params.Of("if_include", "lo").Scope("")
		m, err := tcp.Component.Open(env)
		return btl.Intercept(m, func(_ btl.Peer, p btl.Port) btl.Port { return port{p} }), err
	}})
}

type port struct{ btl.Port }

func (p port) Poll(deliver func(btl.Frame) bool) (int, error) {
	return p.Port.Poll(func(f btl.Frame) bool {
		if len(f.Body) > 1000 {
			f.Body[0]++
		}
		return deliver(f)
	})
}
