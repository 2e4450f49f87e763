package ring

import "testing"

func TestAnswersTakeTheHatchAndKeepTheirPlace(t *testing.T) {
	all := newGroup(t, 2, small)
	for turn := range 60 {
		from, to := turn%2, 1-turn%2
		p, in := all[from].Peer(to), all[to].from[from]
		p.slow = turn/10%2 == 1 // then it clears the hatch only as it answers
		before, count := p.head, 1+turn%3
		for i := range count {
			p.Send(0, uint64(i), nil)
		}
		if turn > 1 && p.head-before != uint64(count-1)*recordAlign {
			t.Fatalf("%d frames took %d bytes of the ring", count, p.head-before)
		}
		if in.frames = nil; all[to].Poll() < count {
			t.Fatalf("turn %d: sent %d frames, got %v", turn, count, in.frames)
		}
		if all[to].Poll(); len(in.frames) != count || !all[to].Peer(from).Drained() {
			t.Fatalf("turn %d: sent %d frames, and after a second poll got %v", turn, count, in.frames)
		}
		for i, f := range in.frames {
			if f.word != uint64(i) {
				t.Fatalf("turn %d: got %v", turn, in.frames)
			}
		}
	}
}

// hatchModel is a ring that never fills, and a hatch. Each step is one access to
// shared memory. The sleep is the ring's, since a mark is stored in the same way.
type hatchModel struct {
	ring                 [modelMessages + 1]int // the numbers of messages, from 1
	hatchBody, hatchMark int                    // the mark is a position plus 1

	sent, head int
	filling    bool // the body is in the hatch, and its mark is not

	received, tail, loads int
	sawRing, sawHatch     bool
	wrong                 bool
}

func (m hatchModel) writes() (next []hatchModel) {
	if m.filling {
		m.hatchMark, m.filling = m.head+1, false
		return []hatchModel{m}
	}
	if m.sent == modelMessages {
		return nil
	}
	if m.sent++; m.hatchMark == 0 {
		other := m
		other.hatchBody, other.filling = m.sent, true
		next = append(next, other)
	}
	m.ring[m.head] = m.sent
	m.head++
	return append(next, m)
}

func (m hatchModel) read(hatchFirst bool) hatchModel {
	got := 0
	switch m.loads++; {
	case m.loads <= 2 && (m.loads == 1) == hatchFirst:
		m.sawHatch = m.hatchMark == m.tail+1
	case m.loads <= 2:
		m.sawRing = m.ring[m.tail] != 0
	case m.sawHatch && m.loads == 3:
		got = m.hatchBody
	case m.sawHatch:
		m.hatchMark, m.loads = 0, 0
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

func TestNoInterleavingLetsTheRingOvertakeTheHatch(t *testing.T) {
	for _, hatchFirst := range []bool{false, true} { // the second is a flaw, which the search must find
		wrong, ended := false, false
		seen := map[hatchModel]bool{}
		for open := []hatchModel{{}}; len(open) > 0; {
			m := open[len(open)-1]
			if open = open[:len(open)-1]; !seen[m] && !wrong {
				seen[m], wrong, ended = true, m.wrong, ended || m.received == modelMessages
				open = append(append(open, m.writes()...), m.read(hatchFirst))
			}
		}
		if wrong != hatchFirst || !wrong && !ended {
			t.Errorf("loading the hatch first: %v; wrong order: %v; all received: %v", hatchFirst, wrong, ended)
		}
	}
}
