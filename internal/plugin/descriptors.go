package plugin

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/fdpass"
	"github.com/gomca/gomca/mca/ring"
)

// A batch is a header, with its token (8 bytes) and its count (4), and then
// that many descriptors.
const headerSize = 12

// Descriptors is either end of the socket by which open files pass between a
// rank and its plugin, since gRPC carries none. Any goroutine may use it.
type Descriptors struct {
	conn *net.UnixConn

	sending sync.Mutex
	sent    uint64

	mu      sync.Mutex
	batches map[uint64]chan []*os.File
	ended   chan struct{}
	err     error
}

// NewDescriptors takes over one end of an [fdpass.Pair].
func NewDescriptors(socket *os.File) (*Descriptors, error) {
	defer socket.Close()
	conn, err := net.FileConn(socket)
	if err != nil {
		return nil, err
	}
	unixConn, ok := conn.(*net.UnixConn)
	if !ok {
		return nil, errors.Join(errors.New("it is not a Unix socket"), conn.Close())
	}
	d := &Descriptors{conn: unixConn, batches: map[uint64]chan []*os.File{}, ended: make(chan struct{})}
	go func() {
		defer close(d.ended)
		for d.err == nil {
			d.err = d.receive()
		}
	}()
	return d, nil
}

func (d *Descriptors) receive() error {
	var header [headerSize + 1]byte
	n, err := d.conn.Read(header[:])
	if err != nil {
		return err
	}
	if n != headerSize {
		return errkey.BadFrame.Errorf("%w: descriptors must follow a header of %d bytes", mca.ErrProtocol, headerSize)
	}
	files, err := fdpass.Recv(d.conn, int(binary.LittleEndian.Uint32(header[8:])))
	if err != nil {
		return err
	}
	select {
	case d.batch(binary.LittleEndian.Uint64(header[:])) <- files:
		return nil
	default:
		return errors.Join(errkey.BadFrame.Errorf("%w: a token for descriptors was used twice", mca.ErrProtocol), fdpass.Close(files...))
	}
}

func (d *Descriptors) batch(token uint64) chan []*os.File {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.batches[token] == nil {
		d.batches[token] = make(chan []*os.File, 1)
	}
	return d.batches[token]
}

// Send passes copies of files, and returns the name by which to Take them.
func (d *Descriptors) Send(files ...*os.File) (*wire.Files, error) {
	d.sending.Lock()
	defer d.sending.Unlock()
	d.sent++
	header := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(nil, d.sent), uint32(len(files)))
	if _, err := d.conn.Write(header); err != nil {
		return nil, err
	}
	return &wire.Files{Token: d.sent}, fdpass.Send(d.conn, files...)
}

// Take returns the files of one Send, which then are the caller's.
func (d *Descriptors) Take(ctx context.Context, name *wire.Files) ([]*os.File, error) {
	batch := d.batch(name.GetToken())
	defer func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.batches, name.GetToken())
	}()
	select {
	case files := <-batch:
		return files, nil
	case <-d.ended:
		return nil, fmt.Errorf("receive descriptors: %w", d.Err())
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// TakeOne is Take, for a single file.
func (d *Descriptors) TakeOne(ctx context.Context, name *wire.Files) (*os.File, error) {
	files, err := d.Take(ctx, name)
	if err != nil {
		return nil, err
	}
	if len(files) != 1 {
		return nil, errors.Join(errkey.BadFrame.Errorf("%w: got %d descriptors in place of one", mca.ErrProtocol, len(files)), fdpass.Close(files...))
	}
	return files[0], nil
}

// SendRing passes a handle on, and closes it here. A nil one stays nil.
func (d *Descriptors) SendRing(h *ring.Handle) (*wire.Ring, error) {
	if h == nil {
		return nil, nil
	}
	files, err := d.Send(h.Files...)
	return &wire.Ring{Slot: uint32(h.Slot), Files: files}, errors.Join(err, h.Close())
}

// TakeRing is the other half of SendRing.
func (d *Descriptors) TakeRing(ctx context.Context, r *wire.Ring) (*ring.Handle, error) {
	if r == nil {
		return nil, nil
	}
	files, err := d.Take(ctx, r.Files)
	if err != nil {
		return nil, err
	}
	return &ring.Handle{Slot: int(r.Slot), Files: files}, nil
}

// Ended is closed once nothing more can arrive.
func (d *Descriptors) Ended() <-chan struct{} { return d.ended }

// Err waits for the end, and gives its cause: [mca.ErrClosed] if the other side
// has gone. It is never io.EOF, which to a link means an orderly end.
func (d *Descriptors) Err() error {
	<-d.ended
	if errors.Is(d.err, io.EOF) || errors.Is(d.err, unix.ECONNRESET) {
		return mca.ErrClosed
	}
	return d.err
}

// Close closes the socket, and the files that nobody took.
func (d *Descriptors) Close() error {
	err := d.conn.Close()
	<-d.ended
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, batch := range d.batches {
		select {
		case files := <-batch:
			err = errors.Join(err, fdpass.Close(files...))
		default:
		}
	}
	return err
}
