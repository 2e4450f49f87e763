package ring

import "testing"

func TestAnswersTakeTheReplySlotAndKeepTheirPlace(t *testing.T) {
	all := newGroup(t, 2, small)
	for turn := range 60 {
		from, to := turn%2, 1-turn%2
		p, in := all[from].Peer(to), all[to].from[from]
		p.slow = turn/10%2 == 1 // then it clears the reply slot only as it answers
		before, count := p.head, 1+turn%3
		for i := range count {
			p.Send(0, uint64(i), nil)
		}
		if turn > 1 && p.head-before != uint64(count-1)*recordAlign {
			t.Fatalf("%d frames took %d bytes of the ring", count, p.head-before)
		}
		in.frames = nil
		if all[to].Poll() < count {
			t.Fatalf("turn %d: sent %d frames, got %v", turn, count, in.frames)
		}
		all[to].Poll()
		if len(in.frames) != count || !all[to].Peer(from).Drained() {
			t.Fatalf("turn %d: sent %d frames, and after a second poll got %v", turn, count, in.frames)
		}
		for i, f := range in.frames {
			if f.word != uint64(i) {
				t.Fatalf("turn %d: got %v", turn, in.frames)
			}
		}
	}
}

// replyModel is a ring that never fills, and a reply slot. Each step is one access to
// shared memory. The sleep is the ring's, since a mark is stored in the same way.
type replyModel struct {
	ring                 [modelMessages + 1]int // the numbers of messages, from 1
	replyBody, replyMark int                    // the mark is a position plus 1

	sent, head int
	filling    bool // the body is in the reply slot, and its mark is not

	received, tail, loads int
	sawRing, sawReplySlot bool
	wrong                 bool
}

func (m replyModel) writes() (next []replyModel) {
	if m.filling {
		m.replyMark, m.filling = m.head+1, false
		return []replyModel{m}
	}
	if m.sent == modelMessages {
		return nil
	}
	m.sent++
	if m.replyMark == 0 {
		other := m
		other.replyBody, other.filling = m.sent, true
		next = append(next, other)
	}
	m.ring[m.head] = m.sent
	m.head++
	return append(next, m)
}

func (m replyModel) read(replyFirst bool) replyModel {
	got := 0
	m.loads++
	switch {
	case m.loads <= 2 && (m.loads == 1) == replyFirst:
		m.sawReplySlot = m.replyMark == m.tail+1
	case m.loads <= 2:
		m.sawRing = m.ring[m.tail] != 0
	case m.sawReplySlot && m.loads == 3:
		got = m.replyBody
	case m.sawReplySlot:
		m.replyMark, m.loads = 0, 0
	case m.sawRing:
		got, m.loads = m.ring[m.tail], 0
		m.tail++
	default:
		m.loads = 0
	}
	if got != 0 {
		m.received++
		m.wrong = m.wrong || got != m.received
	}
	return m
}

func TestNoInterleavingLetsTheRingOvertakeTheReplySlot(t *testing.T) {
	for _, replyFirst := range []bool{false, true} { // the second is a flaw, which the search must find
		wrong, ended := false, false
		seen := map[replyModel]bool{}
		for open := []replyModel{{}}; len(open) > 0; {
			m := open[len(open)-1]
			open = open[:len(open)-1]
			if !seen[m] && !wrong {
				seen[m], wrong, ended = true, m.wrong, ended || m.received == modelMessages
				open = append(append(open, m.writes()...), m.read(replyFirst))
			}
		}
		if wrong != replyFirst || !wrong && !ended {
			t.Errorf("loading the reply slot first: %v; wrong order: %v; all received: %v", replyFirst, wrong, ended)
		}
	}
}
