package ring

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/mca/fdpass"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
)

// A bell is a socket pair. One byte wakes its owner; four bytes, a slot, come
// with the descriptor of that member's arena; and a hang-up is the owner's death.

const sendFlags = unix.MSG_DONTWAIT | unix.MSG_NOSIGNAL

var chime = []byte{0}

func (p *Peer) ringBell() {
	state := atomic.LoadUint64(p.state)
	if state == awake || state == left || !atomic.CompareAndSwapUint64(p.state, state, awake) {
		return
	}
	// A full bell is ringing already, and a dead owner is noticed by the hang-up.
	shm.SendDirect(p.bell, chime)
}

func (p *Peer) sendArena(arena *os.File) bool {
	slot := binary.LittleEndian.AppendUint32(nil, uint32(p.group.Slot()))
	return unix.Sendmsg(p.bell, slot, unix.UnixRights(int(arena.Fd())), nil, sendFlags) == nil
}

func (g *Group) answerBell(progress.Events) {
	if _, err := g.takeBellMessage(); err != nil {
		g.engine.Fail(err)
	}
}

// bellBuffer is kept by the group so that a wake-up allocates nothing.
type bellBuffer struct {
	data    [4]byte
	control [32]byte
	iov     unix.Iovec
	header  unix.Msghdr
}

func (g *Group) takeBellMessage() (took bool, err error) {
	b := &g.bellBuffer
	b.iov = unix.Iovec{Base: &b.data[0], Len: uint64(len(b.data))}
	b.header = unix.Msghdr{Iov: &b.iov, Iovlen: 1, Control: &b.control[0], Controllen: uint64(len(b.control))}
	n, err := shm.Recvmsg(g.inbox, &b.header, unix.MSG_DONTWAIT|unix.MSG_CMSG_CLOEXEC)
	if errors.Is(err, unix.EAGAIN) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("read a ring's bell: %w", err)
	}
	if n < len(b.data) && b.header.Controllen == 0 {
		return n > 0, nil
	}
	files, err := fdpass.Parse(b.control[:b.header.Controllen], int(b.header.Flags))
	slot := int(binary.LittleEndian.Uint32(b.data[:]))
	if err != nil || len(files) != 1 || slot >= len(g.peers) || g.peers[slot].remote != nil {
		return true, errors.Join(err, fdpass.Close(files...))
	}
	g.peers[slot].remote = shm.NewRemote(files[0])
	return true, nil
}
