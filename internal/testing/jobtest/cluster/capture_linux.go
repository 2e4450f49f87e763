package cluster

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// captureRoom must hold a whole capture, which stays in the kernel until it is read.
const captureRoom = 256 << 20

// Capture records the packets that h sends to other hosts and gets from them, until
// stop returns them, one after the other.
func (h *Host) Capture() (stop func() []byte) {
	var fd int
	opened := make(chan error)
	go func() {
		runtime.LockOSThread() // for good, so that the thread ends, and with it its stay in h's namespace
		var err error
		fd, err = h.packetSocket()
		opened <- err
	}()
	h.c.check(<-opened)
	return func() (packets []byte) {
		defer unix.Close(fd)
		for packet := make([]byte, 1<<17); ; {
			n, _, err := unix.Recvfrom(fd, packet, unix.MSG_DONTWAIT)
			if errors.Is(err, unix.EAGAIN) {
				break
			}
			h.c.check(err)
			packets = append(packets, packet[:n]...)
		}
		stats, err := unix.GetsockoptTpacketStats(fd, unix.SOL_PACKET, unix.PACKET_STATISTICS)
		h.c.check(err)
		if stats.Drops > 0 {
			h.c.t.Errorf("the capture on %s lost %d packets", h.Name, stats.Drops)
		}
		return packets
	}
}

// packetSocket moves its thread to h's network, and opens a socket for all of eth0's packets there.
func (h *Host) packetSocket() (int, error) {
	network, err := os.Open(fmt.Sprintf("/proc/%d/ns/net", h.holder))
	if err != nil {
		return 0, err
	}
	defer network.Close()
	if err := unix.Setns(int(network.Fd()), unix.CLONE_NEWNET); err != nil {
		return 0, err
	}
	device, err := unix.NewIfreq("eth0")
	if err != nil {
		return 0, err
	}
	fd, err := unix.Socket(unix.AF_PACKET, unix.SOCK_RAW|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	all := binary.NativeEndian.Uint16([]byte{0, unix.ETH_P_ALL}) // in the network's byte order
	return fd, errors.Join(
		unix.IoctlIfreq(fd, unix.SIOCGIFINDEX, device),
		unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUFFORCE, captureRoom),
		unix.Bind(fd, &unix.SockaddrLinklayer{Protocol: all, Ifindex: int(device.Uint32())}),
	)
}
