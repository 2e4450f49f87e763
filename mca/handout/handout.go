// Package handout passes open files between the ranks of a job on one host. A
// rank that asks for files proves that it belongs to the job.
package handout

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/fdpass"
)

// Desk is where a rank hands out files. A module publishes its Addr.
type Desk struct {
	rank     int
	listener *net.UnixListener
}

// Open returns the desk of that rank.
func Open(rank int) (*Desk, error) {
	ln, err := fdpass.Listen()
	if err != nil {
		return nil, err
	}
	return &Desk{rank, ln}, nil
}

// Addr is what the other ranks need in their [mca.Peer] to Ask.
func (d *Desk) Addr() string { return d.listener.Addr().String() }

// Close refuses whoever has not been served.
func (d *Desk) Close() error {
	if err := d.listener.Close(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

// ticket is good for one rank at one desk.
func ticket(job mca.Job, desk string, rank int) []byte {
	mac := hmac.New(sha256.New, job.Secret)
	fmt.Fprintf(mac, "handout %q to rank %d", desk, rank)
	return mac.Sum(binary.LittleEndian.AppendUint32(nil, uint32(rank)))
}

type caller struct {
	index int // in the job's peers
	conn  *net.UnixConn
}

// Serve returns once every other peer of the job has asked, and closes the desk.
// It answers each by calling give, with the peer's index and a function that
// passes it copies of files.
func (d *Desk) Serve(ctx context.Context, job mca.Job, give func(index int, pass func(...*os.File) error) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer d.Close()
	callers := make(chan caller)
	go func() { cancel(d.admit(ctx, job, callers)) }()
	// One at a time, because Linux limits the descriptors that are in flight.
	for range len(job.Peers) - 1 {
		select {
		case c := <-callers:
			if err := give(c.index, c.pass); err != nil {
				return blame(job.Peers[c.index], fmt.Errorf("pass descriptors to rank %d: %w", job.Peers[c.index].Rank, err))
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// Offer passes copies of files to each peer of the job that asks, as often as it
// does, until the desk is closed.
func (d *Desk) Offer(job mca.Job, files ...*os.File) {
	ctx, cancel := context.WithCancel(context.Background())
	callers := make(chan caller)
	go func() {
		defer cancel()
		_ = d.admit(ctx, job, callers) // later callers are refused, and report that
	}()
	for {
		select {
		case c := <-callers:
			_ = c.pass(files...) // the caller reports it
		case <-ctx.Done():
			return
		}
	}
}

// admit passes on the connections that show a ticket, until the listener fails.
func (d *Desk) admit(ctx context.Context, job mca.Job, callers chan<- caller) error {
	for {
		conn, err := fdpass.Accept(d.listener)
		if err != nil {
			return err
		}
		context.AfterFunc(ctx, func() { conn.Close() })
		go func() {
			shown := make([]byte, 64)
			n, _ := conn.Read(shown)
			rank := int(binary.LittleEndian.Uint32(shown))
			index := slices.IndexFunc(job.Peers, func(p mca.Peer) bool { return p.Rank == rank })
			if index < 0 || !hmac.Equal(shown[:n], ticket(job, d.Addr(), rank)) {
				conn.Close()
				return
			}
			select {
			case callers <- caller{index, conn}:
			case <-ctx.Done():
			}
		}()
	}
}

func (c caller) pass(files ...*os.File) error {
	defer c.conn.Close()
	if err := fdpass.Send(c.conn, files...); err != nil {
		return err
	}
	_, err := io.Copy(io.Discard, c.conn) // the caller hangs up when it has them
	return err
}

// Ask returns the n files that a peer's Serve has for this rank.
func (d *Desk) Ask(ctx context.Context, job mca.Job, from mca.Peer, n int) (files []*os.File, err error) {
	fdpass.MakeRoom(n)
	conn, err := fdpass.Dial(ctx, from.Addr)
	if err == nil {
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
		_, err = conn.Write(ticket(job, from.Addr, d.rank))
	}
	if err == nil {
		files, err = fdpass.Recv(conn, n)
	}
	if err != nil {
		return nil, blame(from, fmt.Errorf("get descriptors from rank %d: %w", from.Rank, errors.Join(ctx.Err(), err)))
	}
	return files, nil
}

// blame makes err the loss of a peer, if it is that peer's end of a socket that has gone.
func blame(peer mca.Peer, err error) error {
	for _, gone := range []error{io.EOF, io.ErrUnexpectedEOF, syscall.EPIPE, syscall.ECONNRESET, syscall.ECONNREFUSED} {
		if errors.Is(err, gone) {
			return &mca.PeerLost{Rank: peer.Rank, Cause: err}
		}
	}
	return err
}

// Exchange gives every other peer of the job a copy of mine, and closes the desk.
// It returns the file of each, and nil in this rank's place.
func (d *Desk) Exchange(ctx context.Context, job mca.Job, mine *os.File) ([]*os.File, error) {
	all, err := d.ExchangeAll(ctx, job, mine)
	files := make([]*os.File, len(all))
	for i, theirs := range all {
		if theirs != nil {
			files[i] = theirs[0]
		}
	}
	return files, err
}

// ExchangeAll is Exchange for several files a rank.
func (d *Desk) ExchangeAll(ctx context.Context, job mca.Job, mine ...*os.File) ([][]*os.File, error) {
	files := make([][]*os.File, len(job.Peers))
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return d.Serve(ctx, job, func(_ int, pass func(...*os.File) error) error { return pass(mine...) })
	})
	group.Go(func() error {
		// Starting from the next rank spreads the callers over the desks.
		me := slices.IndexFunc(job.Peers, func(p mca.Peer) bool { return p.Rank == d.rank })
		for step := 1; step < len(files); step++ {
			i := (me + step) % len(files)
			got, err := d.Ask(ctx, job, job.Peers[i], len(mine))
			if err != nil {
				return err
			}
			files[i] = got
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return nil, errors.Join(err, fdpass.Close(slices.Concat(files...)...))
	}
	return files, nil
}
