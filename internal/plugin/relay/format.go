package relay

import (
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
)

// Format is how a framework numbers the frames that every relay has. What the
// bodies of commands and outcomes hold is the framework's own affair.
//
//	rank                               plugin
//	post (number, command)      →
//	                            ←      done (number, outcome)
//	eager (command and data)    →
//	                            ←      credit (amount), for a batch of them
//
// The rank counts an eager operation as complete once it is in the ring. It pays
// for that with credit, which bounds what a flood costs the plugin.
type Format struct {
	Framework           string
	Post, Eager         uint8 // the kinds of frame that the rank sends
	Done, Credit        uint8 // the kinds of frame that the plugin sends
	InitialCredit       int
	FrameCost, ByteCost int // the credit that an eager frame takes, and each byte of its data
}

// creditBatches is the number of parts in which the credit goes back to the rank.
const creditBatches = 8

func (f *Format) cost(dataLength int) int { return f.FrameCost + f.ByteCost*dataLength }

// BadFrame is the error for a frame that breaks the format.
func (f *Format) BadFrame(kind uint8, word uint64, body []byte) error {
	return errkey.BadFrame.Errorf("%w: a frame of kind %d, with word %d and %d bytes, makes no sense to the %s's relay",
		mca.ErrProtocol, kind, word, len(body), f.Framework)
}
