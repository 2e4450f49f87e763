package bml

import (
	"errors"
	"fmt"
	"io"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/ring"
)

// link is the sending side of a driver; [ring.Peer] documents the methods. No
// method blocks. After a refusal, the driver wakes the engine when it has room.
type link interface {
	Send(kind uint8, word uint64, body []byte) bool
	Claim(kind uint8, word uint64, length int) (body []byte, ok bool)
	Commit()
	Fragment(total int) int
	CanLend(buf []byte) bool
	Lend(kind uint8, word uint64, body []byte) (ticket uint64, ok bool)
	Returned(ticket uint64) bool
}

// neverLends completes a link that copies every body.
type neverLends struct{}

func (neverLends) CanLend([]byte) bool                       { return false }
func (neverLends) Lend(uint8, uint64, []byte) (uint64, bool) { return 0, false }
func (neverLends) Returned(uint64) bool                      { return true }

// unlinked stands in until a rank has been dialled: it never has room.
type unlinked struct{ neverLends }

func (unlinked) Send(uint8, uint64, []byte) bool         { return false }
func (unlinked) Claim(uint8, uint64, int) ([]byte, bool) { return nil, false }
func (unlinked) Commit()                                 {}
func (unlinked) Fragment(total int) int                  { return total }

// receiver is the receiving side of every driver.
type receiver struct {
	from  *Endpoint
	net   *Net
	route Route
	left  bool
}

func (ep *Endpoint) receiver(route Route) *receiver {
	ep.open++
	return &receiver{from: ep, net: ep.net, route: route}
}

// Receive takes a frame, and returns false if the engine has failed.
func (r *receiver) Receive(kind uint8, word uint64, body []byte) bool {
	var err error
	if kind <= MaxKind {
		err = r.net.handler.Receive(r.from, kind, word, body)
	} else {
		err = r.from.receiveTransfer(kind, word, body)
	}
	if err == nil || r.from.err != nil { // a failed peer's last frames may need the link that has been closed
		return true
	}
	r.Ended(err)
	return false
}

// Ended fails the peer, unless it left in good order. Nonsense from a peer fails the
// engine, since that peer may live on, and write where it should not.
func (r *receiver) Ended(cause error) {
	switch {
	case errors.Is(cause, io.EOF):
		r.leave()
	case r.route.Relayed:
		ring.FailRelay(r.net.engine, fmt.Errorf("the relay of btl/%s to rank %d: %w", r.route.Name, r.from.rank, cause))
	case errors.Is(cause, mca.ErrProtocol):
		r.net.engine.Fail(r.lost(cause))
	default:
		r.net.engine.FailPeer(r.from.rank, r.lost(cause))
	}
}

func (r *receiver) lost(cause error) error {
	return &mca.PeerLost{Rank: r.from.rank, Cause: fmt.Errorf("btl/%s: %w", r.route.Name, cause)}
}
