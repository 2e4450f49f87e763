package stack

import "fmt"

// bid is what one btl offers for one peer.
type bid struct {
	name string
	// priority is the lower of the two ends', so that both rank the bids alike.
	priority int
	refusal  string // why the btl cannot serve the peer, if it cannot
}

func (b bid) beats(other bid) bool {
	return b.priority > other.priority || b.priority == other.priority && b.name < other.name
}

// award returns the index of the winning bid, or -1.
func award(bids []bid) int {
	winner := -1
	for i, b := range bids {
		if b.refusal == "" && (winner < 0 || b.beats(bids[winner])) {
			winner = i
		}
	}
	return winner
}

// whyLost explains the fate of a bid that did not win.
func whyLost(bids []bid, loser int) string {
	b := bids[loser]
	if b.refusal != "" {
		return b.refusal
	}
	winner := bids[award(bids)]
	return fmt.Sprintf("its priority, %d, does not beat the %d of %s", b.priority, winner.priority, winner.name)
}
