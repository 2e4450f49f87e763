package sm

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/fdpass"
	"github.com/gomca/gomca/mca/ring"
)

// ticket is how a rank asks for its slot, and proves that it belongs to the job.
func ticket(job mca.Job, slot int) []byte {
	claim := binary.LittleEndian.AppendUint32(nil, uint32(slot))
	mac := hmac.New(sha256.New, job.Secret)
	fmt.Fprintf(mac, "btl/sm slot %d", slot)
	return mac.Sum(claim)
}

type follower struct {
	slot int
	conn *net.UnixConn
}

// lead makes the rings and returns once every other rank has its share.
func (m *module) lead(ctx context.Context, job mca.Job) (*btl.Ring, error) {
	set, err := ring.Create(len(job.Peers), m.geometry)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer m.listener.Close()
	followers := make(chan follower)
	go func() { cancel(m.admit(ctx, job, followers)) }()
	// One at a time, because Linux limits the descriptors that are in flight.
	for range len(job.Peers) - 1 {
		select {
		case f := <-followers:
			if err := give(set, f); err != nil {
				return nil, fmt.Errorf("pass the rings to rank %d: %w", job.Peers[f.slot].Rank, err)
			}
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return set.Take(0)
}

// admit passes on the connections that show a ticket, until the listener fails.
func (m *module) admit(ctx context.Context, job mca.Job, followers chan<- follower) error {
	for {
		conn, err := fdpass.Accept(m.listener)
		if err != nil {
			return err
		}
		context.AfterFunc(ctx, func() { conn.Close() })
		go func() {
			shown := make([]byte, 64)
			n, _ := conn.Read(shown)
			slot := int(binary.LittleEndian.Uint32(shown))
			if slot >= len(job.Peers) || !hmac.Equal(shown[:n], ticket(job, slot)) {
				conn.Close()
				return
			}
			select {
			case followers <- follower{slot, conn}:
			case <-ctx.Done():
			}
		}()
	}
}

func give(set *ring.Set, f follower) error {
	defer f.conn.Close()
	h, err := set.Take(f.slot)
	if err != nil {
		return err
	}
	defer h.Close()
	if err := fdpass.Send(f.conn, h.Files...); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, f.conn) // the follower hangs up when it has them
	return err
}

func follow(ctx context.Context, job mca.Job, slot int) (*btl.Ring, error) {
	conn, err := fdpass.Dial(ctx, job.Peers[0].Addr)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	if _, err := conn.Write(ticket(job, slot)); err != nil {
		return nil, err
	}
	files, err := fdpass.Recv(conn, ring.FileCount(len(job.Peers)))
	if err != nil {
		return nil, errors.Join(ctx.Err(), err)
	}
	return &btl.Ring{Slot: slot, Files: files}, nil
}
