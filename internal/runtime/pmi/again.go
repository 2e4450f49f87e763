package pmi

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// spareDescriptor is a copy of the connection to mcarun, which serves a rank again after
// it has finalized. It is empty under other launchers, which hang up.
var spareDescriptor string

// keepSpare keeps the way open for a later Connect.
func (c *Client) keepSpare() {
	spareDescriptor = ""
	socket, ok := c.conn.(inherited)
	if !ok || !c.underMcarun() {
		return
	}
	if fd, err := unix.FcntlInt(uintptr(socket.fd), unix.F_DUPFD_CLOEXEC, socket.fd); err == nil {
		spareDescriptor = strconv.Itoa(fd)
	}
}
