// Package consensus has the members of a group reach one decision, while any of them may die.
//
// The lowest member that lives is the coordinator. Each member reports its value to it,
// and it decides once it has a report from every living member:
//
//	members   ── Report ──▶  coordinator  ── Decision ──▶  members
//
// If the coordinator dies, each member reports to the next: its value, or the decision if
// it has had one. The new coordinator passes such a decision on, in place of making its
// own. So a member keeps its latest decision, and answers for it after its call has returned.
//
// This rests on a detector that calls only the dead dead, and in time tells every
// member of every death. A [Member] does no I/O and takes no lock.
package consensus

// Message passes between two members.
type Message struct {
	Round   int // counts the group's decisions, from 1
	Decided bool
	Value   []byte
}

// Network is a member's view of its group. Messages between two members arrive in order.
type Network interface {
	Send(to int, m Message)
	Dead(member int) bool
}

// Proposal is a member's part in a round.
type Proposal struct {
	Value []byte
	// Decide is called on the coordinator alone, with each member's value, or nil for a dead one.
	Decide func(values [][]byte) []byte
	// Deliver is given the decision, which is the same on all members that live.
	Deliver func(decision []byte)
}

// Member is one member's state. The zero Member can take messages before its [Member.Join].
type Member struct {
	network     Network
	self, size  int
	coordinator int

	latest   Message        // the last decision
	proposal *Proposal      // for the round after that, while it runs
	reports  map[int][]byte // for that round, by member
}

// Join gives the member its place in the group.
func (m *Member) Join(network Network, self, size int) {
	m.network, m.self, m.size = network, self, size
}

// Used reports whether the member has had a part in any round.
func (m *Member) Used() bool { return m.latest.Round > 0 || m.proposal != nil || m.reports != nil }

// Propose begins the next round, once the last has been delivered.
func (m *Member) Propose(p Proposal) {
	m.NoteDeaths()
	m.proposal = &p
	m.report()
}

// NoteDeaths follows each change in what the network's Dead says.
func (m *Member) NoteDeaths() {
	before := m.coordinator
	for m.coordinator < m.self && m.network.Dead(m.coordinator) {
		m.coordinator++
	}
	if m.coordinator == before {
		m.tryToDecide()
		return
	}
	if m.latest.Round > 0 {
		m.passOn()
	}
	if m.proposal != nil {
		m.report()
	}
}

// passOn makes sure that the latest decision outlives the coordinator who made it.
func (m *Member) passOn() {
	if m.coordinator != m.self {
		m.network.Send(m.coordinator, m.latest)
		return
	}
	for member := m.self + 1; member < m.size; member++ {
		if !m.network.Dead(member) {
			m.network.Send(member, m.latest)
		}
	}
}

func (m *Member) report() {
	report := Message{Round: m.latest.Round + 1, Value: m.proposal.Value}
	if m.coordinator == m.self {
		m.Receive(m.self, report)
	} else {
		m.network.Send(m.coordinator, report)
	}
}

// Receive takes a message, and keeps its value.
func (m *Member) Receive(from int, message Message) {
	switch next := m.latest.Round + 1; {
	case m.network != nil && m.network.Dead(from):
	case message.Decided && message.Round == next && m.proposal != nil:
		m.adopt(message)
	case !message.Decided && message.Round == next:
		if m.reports == nil {
			m.reports = map[int][]byte{}
		}
		m.reports[from] = message.Value
		m.tryToDecide()
	}
}

func (m *Member) tryToDecide() {
	if m.proposal == nil || m.coordinator != m.self {
		return
	}
	for member := m.size - 1; member >= m.self; member-- {
		if m.reports[member] == nil && !m.network.Dead(member) {
			return
		}
	}
	values := make([][]byte, m.size)
	for member, value := range m.reports {
		if !m.network.Dead(member) {
			values[member] = value
		}
	}
	m.adopt(Message{Round: m.latest.Round + 1, Decided: true, Value: m.proposal.Decide(values)})
}

func (m *Member) adopt(decision Message) {
	proposal := m.proposal
	m.latest, m.proposal, m.reports = decision, nil, nil
	if m.coordinator == m.self {
		m.passOn()
	}
	proposal.Deliver(decision.Value)
}
