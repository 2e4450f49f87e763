package ugni

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca"
	fabric "github.com/gomca/gomca/mca/device"
	"github.com/gomca/gomca/mca/fdpass"
	"github.com/gomca/gomca/mca/handout"
	"github.com/gomca/gomca/mca/shm"
)

// model is a device made of shared memory, for the ranks of one host.
type model struct {
	sizes
	rank         int
	shortRetries int // attempts at a short message
	faults       *faults
	desk         *handout.Desk
	file         *os.File
	cards        []card // by rank
	own          *card
	alarm        *fabric.Alarm

	local        queue.FIFO[event]
	localOverrun bool
	posted       queue.Slab[*descriptor]
	retransmits  int
}

// card is a rank's device as this rank has it mapped.
type card struct {
	segment
	bell          *os.File
	written, read uint // messages to it, and from it
	broken        bool // a message to it is lost, and no later one may pass that
}

func newModel(rank, size int, s sizes, shortRetries int, f *faults) (_ *model, err error) {
	m := &model{sizes: s, rank: rank, shortRetries: shortRetries, faults: f, cards: make([]card, size)}
	m.own = &m.cards[rank]
	defer func() {
		if err != nil {
			err = errors.Join(err, m.Close())
		}
	}()
	bell, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("eventfd", err)
	}
	m.own.bell = os.NewFile(uintptr(bell), "bell")
	m.file, err = shm.Create("gomca-ugni", int64(s.mailboxAt(size)))
	if err != nil {
		return nil, err
	}
	m.own.sizes = s
	m.own.bytes, err = shm.Map(m.file, 0, s.mailboxAt(size))
	if err != nil {
		return nil, err
	}
	m.desk, err = handout.Open(rank)
	return m, err
}

func (m *model) Addr() string { return m.addrPrefix() + m.desk.Addr() }

func (m *model) addrPrefix() string { return fmt.Sprint(m.sizes) }

func (*model) String() string { return "a software model of the device" }

func (m *model) Reaches(p mca.Peer) error {
	if !p.SameHost {
		return errors.New("other host, and its device is a software model in shared memory")
	}
	if !strings.HasPrefix(p.Addr, m.addrPrefix()) {
		return errors.New("its queues or mailboxes have other sizes: give every rank the same btl_ugni parameters")
	}
	return nil
}

func (m *model) connect(ctx context.Context, job mca.Job, wake func()) (err error) {
	m.alarm, err = fabric.NewAlarm(int(m.own.bell.Fd()), func(bool) { wake() })
	if err != nil {
		return err
	}
	job.Peers = slices.Clone(job.Peers)
	for i, p := range job.Peers {
		job.Peers[i].Addr = strings.TrimPrefix(p.Addr, m.addrPrefix())
	}
	theirs, err := m.desk.ExchangeAll(ctx, job, m.file, m.own.bell)
	for i, files := range theirs {
		if files == nil {
			continue
		}
		c := &m.cards[job.Peers[i].Rank]
		mem, mapErr := shm.Map(files[0], 0, len(m.own.bytes))
		c.segment, c.bell = segment{m.sizes, mem}, files[1]
		err = errors.Join(err, mapErr, files[0].Close())
	}
	return err
}

func (m *model) memory() []byte { return m.own.memory() }

func (m *model) sendShort(peer int, id uint32, parts [3][]byte) bool {
	c := &m.cards[peer]
	if c.broken {
		return false
	}
	length, message := c.place(m.rank, c.written)
	if atomic.LoadUint32(length) != 0 {
		atomic.StoreUint32(c.starved(m.rank), 1)
		if atomic.LoadUint32(length) != 0 {
			return false
		}
	}
	for attempts := 1; m.faults.strikes(m.faults.short); attempts++ {
		if attempts == m.shortRetries {
			m.complete(event{status: unrecoverable, id: id, words: fmt.Sprintf("no response from rank %d to %d transmissions", peer, attempts)})
			c.broken = true
			return true
		}
		m.retransmits++
	}
	n := 0
	for _, part := range parts {
		n += copy(message[n:], part)
	}
	atomic.StoreUint32(length, uint32(n))
	c.written++
	m.notify(c)
	m.complete(event{status: success, id: id})
	return true
}

func (m *model) notify(c *card) {
	c.giveEvent(m.rank, m.faults.losesEvent())
	if takeFlag(c.word(armedAt)) {
		_, _ = c.bell.Write(one) // an eventfd takes it, whatever has become of its owner
	}
}

var one = binary.NativeEndian.AppendUint64(nil, 1)

func (m *model) nextShort(peer int) []byte {
	length, message := m.own.place(peer, m.cards[peer].read)
	if n := atomic.LoadUint32(length); n != 0 {
		return message[:min(int(n), m.shortLimit)]
	}
	return nil
}

func (m *model) releaseShort(peer int) {
	c := &m.cards[peer]
	length, _ := m.own.place(peer, c.read)
	atomic.StoreUint32(length, 0)
	c.read++
	if takeFlag(m.own.starved(peer)) {
		m.notify(c)
	}
}

func (m *model) post(d *descriptor) {
	id, place := m.posted.Add()
	*place = d
	m.complete(event{isGet: true, id: uint32(id)})
}

func (m *model) completed(e event) (*descriptor, error) {
	if m.faults.strikes(m.faults.lookup) {
		return nil, fmt.Errorf("descriptor error: transaction %d is not among those posted", e.id)
	}
	d := *m.posted.Get(uint64(e.id))
	m.posted.Delete(uint64(e.id))
	return d, nil
}

func (m *model) complete(e event) {
	if m.local.Len() == m.localDepth || m.faults.strikes(m.faults.localOverrun) {
		m.localOverrun = true
		return
	}
	m.local.Push(e)
}

// localEvent also carries out a get, as late as it can.
func (m *model) localEvent() event {
	if m.localOverrun {
		return event{status: overrun, words: fmt.Sprintf("the queue holds %d events", m.localDepth)}
	}
	if m.local.Len() == 0 {
		return event{}
	}
	e := m.local.Pop()
	if e.isGet {
		d := *m.posted.Get(uint64(e.id))
		copy(d.into, m.cards[d.peer].memory()[d.offset:])
		e.status = m.faults.getStatus()
		if e.status != success {
			e.words = "the response has an error"
			slices.Reverse(d.into) // a failed get leaves rubbish
		}
	}
	return e
}

func (m *model) retransmitted() int { return m.retransmits }

func (m *model) remoteEvent() event { return m.own.takeEvent() }

func (m *model) arm() (idle bool, err error) {
	// The write keeps the read, which silences the bell, from blocking.
	if _, err := m.own.bell.Write(one); err != nil {
		return false, err
	}
	if _, err := m.own.bell.Read(make([]byte, 8)); err != nil {
		return false, err
	}
	atomic.StoreUint32(m.own.word(armedAt), 1)
	return m.local.Len() == 0 && !m.localOverrun && !m.own.hasEvent(), m.alarm.Set(0)
}

func (m *model) Close() (err error) {
	if m.alarm != nil {
		err = m.alarm.Close()
	}
	if m.desk != nil {
		err = errors.Join(err, m.desk.Close())
	}
	for _, c := range m.cards {
		err = errors.Join(err, fdpass.Close(c.bell))
		if c.bytes != nil {
			err = errors.Join(err, shm.Unmap(c.bytes))
		}
	}
	return errors.Join(err, fdpass.Close(m.file))
}
