package supervisor

import (
	"fmt"
	"regexp"
	"strconv"

	goplugin "github.com/hashicorp/go-plugin"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
)

// handshake is the line by which a plugin of go-plugin's says where it listens.
type handshake struct{ core, version, network, socket, protocol string }

// handshakeLine matches a handshake, even after noise that did not end its line.
var handshakeLine = regexp.MustCompile(`(\d)\|(\d+)\|([a-z]+)\|([^|\r\n]+)\|?([a-z]*).*\n`)

// cutHandshake returns the handshake in a line, if there is one, and the rest.
func cutHandshake(line []byte) (h handshake, rest []byte, found bool) {
	m := handshakeLine.FindStringSubmatch(string(line))
	if m == nil {
		return h, line, false
	}
	return handshake{m[1], m[2], m[3], m[4], m[5]}, line[:len(line)-len(m[0])], true
}

func (h handshake) check() error {
	switch {
	case h.version != strconv.Itoa(wire.Version):
		return fmt.Errorf("speaks version %s of the protocol, and gomca %s speaks version %d: rebuild it with this release", h.version, mca.Version, wire.Version)
	case h.core != strconv.Itoa(goplugin.CoreProtocolVersion) || h.network != "unix" || h.protocol != string(goplugin.ProtocolGRPC):
		return fmt.Errorf("gave the handshake %s|%s|%s|%s|%s, and not %d|%[2]s|unix|SOCKET|grpc", h.core, h.version, h.network, h.socket, h.protocol, goplugin.CoreProtocolVersion)
	}
	return nil
}
