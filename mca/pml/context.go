package pml

// Purpose is what a message is for. A communicator has one context for each
// purpose, so a context's number tells both. This is part of the plugin protocol.
type Purpose uint8

const (
	// PointToPoint is the program's own sends, receives and probes.
	PointToPoint Purpose = iota
	// Collective is the messages of which collective operations are made. Those that
	// run through shared memory send none.
	Collective
	// Management is the messages by which all ranks of a communicator agree on
	// something, such as making another.
	Management
	// Subgroup is the library's messages among a part of the ranks: those of a group
	// that makes a communicator, or of one side of an intercommunicator.
	Subgroup
)

// ContextsPerCommunicator is the number of purposes.
const ContextsPerCommunicator = 4

// Purpose says what the message is for.
func (e Envelope) Purpose() Purpose { return Purpose(e.Context % ContextsPerCommunicator) }

// Communicator numbers the message's communicator, alike on all of its ranks. The
// world is 0. Communicators with no rank in common may have the same number, and
// that of a freed one is used again.
func (e Envelope) Communicator() int { return int(e.Context / ContextsPerCommunicator) }
