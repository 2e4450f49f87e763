package registry

import (
	"fmt"
	"regexp"
	"strconv"

	goplugin "github.com/hashicorp/go-plugin"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
)

// greeting is go-plugin's handshake.
type greeting struct{ core, version, network, socket, protocol string }

// greetingLine may follow noise that did not end its line.
var greetingLine = regexp.MustCompile(`(\d)\|(\d+)\|([a-z]+)\|([^|\r\n]+)\|?([a-z]*).*\n`)

// cutGreeting returns the handshake in a line, if there is one, and the rest.
func cutGreeting(line []byte) (g greeting, rest []byte, found bool) {
	m := greetingLine.FindStringSubmatch(string(line))
	if m == nil {
		return g, line, false
	}
	return greeting{m[1], m[2], m[3], m[4], m[5]}, line[:len(line)-len(m[0])], true
}

func (g greeting) check() error {
	switch {
	case g.version != strconv.Itoa(wire.Version):
		return fmt.Errorf("speaks version %s of the protocol, and gomca %s speaks version %d: rebuild it with this release", g.version, mca.Version, wire.Version)
	case g.core != strconv.Itoa(goplugin.CoreProtocolVersion) || g.network != "unix" || g.protocol != string(goplugin.ProtocolGRPC):
		return fmt.Errorf("gave the handshake %s|%s|%s|%s|%s, and not %d|%[2]s|unix|SOCKET|grpc", g.core, g.version, g.network, g.socket, g.protocol, goplugin.CoreProtocolVersion)
	}
	return nil
}
