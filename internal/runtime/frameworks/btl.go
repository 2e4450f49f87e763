package frameworks

import (
	"cmp"

	"github.com/gomca/gomca/internal/plugin/proxy"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

// BTL makes links to peers.
var BTL = &registry.Framework{
	Name:      "btl",
	Title:     "byte transfer layer",
	Scope:     registry.PerPeer,
	Proxy:     proxy.BTL,
	AtStart:   true,
	Essential: []string{"self"}, // a rank must reach itself
	Params:    params.Specs(Encrypt),
	PreferPlugin: func(c mca.Component) bool {
		impl := c.(btl.Component)
		return !impl.Relays && impl.Scope != btl.ScopeSelf
	},
	ComponentParams: func(c mca.Component) []params.Spec {
		return params.Specs(EagerLimit(c.(btl.Component)))
	},
}

// Encrypt belongs to the framework, whatever its name says, since it holds for the sockets of every btl.
var Encrypt = params.Enum("btl_tcp_encrypt", string(mca.EncryptAuto), []string{string(mca.EncryptAuto), string(mca.EncryptAlways), string(mca.EncryptNever)},
	"Which sockets, of any btl, are encrypted and authenticated with TLS 1.3: auto means those between hosts.", params.Level(2))

// EagerLimit declares btl_NAME_eager_limit for a component.
func EagerLimit(c btl.Component) *params.Param[int] {
	def := cmp.Or(max(c.EagerLimit, 0), btl.DefaultEagerLimit)
	return params.Size("eager_limit", min(def, btl.MaxBody),
		"Largest message that is sent before its receive is posted.", params.Range(0, btl.MaxBody))
}
