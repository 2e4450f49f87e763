package bml

import "github.com/gomca/gomca/mca/progress"

// OfferOf finds the offer that will complete done, if the peer has yet to fetch it.
// It searches, so that an offer that nobody withdraws pays nothing.
func (ep *Endpoint) OfferOf(done *progress.Completion) (offer uint64, found bool) {
	for t := range ep.net.transfers.All {
		if t.done == done && t.peer == ep && t.state == offered {
			return t.id, true
		}
	}
	return 0, false
}

// SameOffer reports whether two numbers from one peer's Offer or OfferOf name one offer.
func SameOffer(a, b uint64) bool { return a&^movable == b&^movable }
