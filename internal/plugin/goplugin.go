package plugin

import (
	"context"

	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/gomca/gomca/internal/plugin/wire"
)

// Handshake is what a rank and its plugins agree on, in go-plugin's terms.
var Handshake = goplugin.HandshakeConfig{
	ProtocolVersion:  wire.Version,
	MagicCookieKey:   wire.CookieKey,
	MagicCookieValue: wire.CookieValue,
}

// Name is the one name in a [Set]. It dispenses a *grpc.ClientConn, because each
// framework has its own services on it.
const Name = "component"

// Set is what go-plugin serves and dispenses. A plugin passes the function that
// registers its services, and a rank passes nil.
func Set(register func(grpc.ServiceRegistrar)) goplugin.PluginSet {
	return goplugin.PluginSet{Name: services{register: register}}
}

type services struct {
	goplugin.NetRPCUnsupportedPlugin
	register func(grpc.ServiceRegistrar)
}

func (s services) GRPCServer(_ *goplugin.GRPCBroker, server *grpc.Server) error {
	s.register(server)
	return nil
}

func (services) GRPCClient(_ context.Context, _ *goplugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return conn, nil
}
