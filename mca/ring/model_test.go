package ring

import "testing"

// This file checks a model of one ring and of the sleep of its two ends, in
// every interleaving. Each step is one access to shared memory, and plain stores
// wait in a buffer, as they do on amd64. Processors that reorder more run the
// same steps with atomic stores, which is the case of an empty buffer.

const (
	modelSlots    = 3
	modelMessages = 7 // over two laps
	modelBatch    = 2 // records that the reader takes before it must publish its position
)

// The shared words.
const (
	wordMark  = 0
	wordBody  = wordMark + modelSlots
	wordTail  = wordBody + modelSlots
	wordState = wordTail + 1 // of the writer, then of the reader
	words     = wordState + 2
)

const writerEnd, readerEnd = 0, 1

type step uint8

const (
	look step = iota // the writer for room, the reader for a record
	first
	second
	loadState // of the other end, which may need its bell rung
	swapState
	sendBell
	arm
	sleep
	disarm
	finished
)

type store struct{ word, value uint8 }

type modelEnd struct {
	step             step
	position, shared uint8 // shared: the tail as the writer last saw it, or as the reader last published it
	sawState         uint8
	armed, looked    bool // looked: again, after the first sleep
	bell             bool
	buffer           [3]store
	buffered         int
}

type model struct {
	memory [words]uint8
	ends   [2]modelEnd
	wrong  bool
}

// flaws are ways to break the protocol, each of which the search must find.
type flaws struct{ markFirst, tailFirst, noLookAfterArming, noSecondLook, noWakeForRoom bool }

func (m *model) load(e *modelEnd, word int) uint8 {
	value := m.memory[word]
	for _, s := range e.buffer[:e.buffered] {
		if int(s.word) == word {
			value = s.value
		}
	}
	return value
}

func (m *model) store(e *modelEnd, word int, value uint8) {
	if e.buffered == len(e.buffer) {
		m.drainOne(e)
	}
	e.buffer[e.buffered] = store{uint8(word), value}
	e.buffered++
}

func (m *model) drainOne(e *modelEnd) {
	m.memory[e.buffer[0].word] = e.buffer[0].value
	e.buffer, e.buffered = [3]store{e.buffer[1], e.buffer[2]}, e.buffered-1
}

// foundNothing is the end of a vain look.
func (e *modelEnd) foundNothing() {
	e.step = arm
	if e.armed {
		e.step = sleep
	}
}

func (e *modelEnd) foundWork() {
	e.step = first
	if e.armed {
		e.step = disarm
	}
}

func (m *model) write(f flaws) {
	e := &m.ends[writerEnd]
	slot := int(e.position % modelSlots)
	switch {
	case e.step == look && e.position == modelMessages:
		e.step = finished
	case e.step == look:
		if e.position-e.shared == modelSlots {
			e.shared = m.load(e, wordTail)
		}
		if e.position-e.shared == modelSlots {
			e.foundNothing()
		} else {
			e.foundWork()
		}
	default:
		word := wordBody
		if (e.step == second) != f.markFirst {
			word = wordMark
		}
		m.store(e, word+slot, e.position+1)
		e.step++
		if e.step == loadState {
			e.position++
		}
	}
}

func (m *model) read(f flaws) {
	e := &m.ends[readerEnd]
	slot := int(e.position % modelSlots)
	switch {
	case e.step == look && e.position == modelMessages:
		e.step = finished
	case e.step == look && m.load(e, wordMark+slot) != e.position+1:
		e.foundNothing()
	case e.step == look:
		e.foundWork()
		if f.tailFirst {
			m.store(e, wordTail, e.position+1)
		}
	case e.step == first:
		m.wrong = m.wrong || m.load(e, wordBody+slot) != e.position+1
		e.position++
		if e.position-e.shared < modelBatch {
			e.step = look
		} else {
			e.step = second
		}
	default:
		e.shared, e.step = e.position, loadState
		m.store(e, wordTail, e.position)
	}
}

// advance takes one end's next step, or returns false if that must wait.
func (m *model) advance(end int, f flaws) bool {
	e, other := &m.ends[end], &m.ends[1-end]
	if e.step == finished || e.step >= swapState && e.buffered > 0 {
		return false // atomic stores and system calls empty the buffer first
	}
	switch e.step {
	case loadState:
		e.sawState, e.step = m.load(e, wordState+1-end), look
		if end == writerEnd && e.sawState != awake || e.sawState == asleepForRoom && !f.noWakeForRoom {
			e.step = swapState
		}
	case swapState:
		e.step = look
		if m.memory[wordState+1-end] == e.sawState {
			m.memory[wordState+1-end], e.step = awake, sendBell
		}
	case sendBell:
		other.bell, e.step = true, look
	case arm:
		m.memory[wordState+end] = [2]uint8{asleepForRoom, asleep}[end]
		e.armed, e.step = true, look
		if f.noLookAfterArming {
			e.step = sleep
		}
	case sleep:
		switch {
		case e.bell:
			e.bell, e.step = false, disarm
		case !e.looked && !f.noSecondLook && other.buffered == 0: // the first sleep outlasts any buffer
			e.looked, e.step = true, arm
		default:
			return false // a later sleep is taken to last for ever
		}
	case disarm:
		m.memory[wordState+end] = awake
		e.armed, e.looked, e.step = false, false, look
	default:
		[2]func(flaws){m.write, m.read}[end](f)
	}
	return true
}

// search visits every state, and returns the first fault that it meets.
func search(f flaws) (fault string, states int) {
	seen, open := map[model]bool{{}: true}, []model{{}}
	for len(open) > 0 {
		m := open[len(open)-1]
		open = open[:len(open)-1]
		var next []model
		for end := range m.ends {
			if n := m; n.advance(end, f) {
				next = append(next, n)
			}
			if n := m; n.ends[end].buffered > 0 {
				n.drainOne(&n.ends[end])
				next = append(next, n)
			}
		}
		switch {
		case m.wrong:
			return "wrong data", len(seen)
		case len(next) == 0 && (m.ends[writerEnd].step != finished || m.ends[readerEnd].step != finished):
			return "a hang", len(seen)
		}
		for _, n := range next {
			if !seen[n] {
				seen[n], open = true, append(open, n)
			}
		}
	}
	return "", len(seen)
}

func TestNoInterleavingLosesDataOrAWakeUp(t *testing.T) {
	fault, states := search(flaws{})
	t.Log(states, "states")
	if fault != "" {
		t.Fatal("the protocol allows", fault)
	}
}

func TestTheSearchFindsEachFlaw(t *testing.T) {
	for f, want := range map[flaws]string{
		{markFirst: true}:         "wrong data",
		{tailFirst: true}:         "wrong data",
		{noLookAfterArming: true}: "a hang",
		{noSecondLook: true}:      "a hang",
		{noWakeForRoom: true}:     "a hang",
	} {
		if got, _ := search(f); got != want {
			t.Errorf("%+v: found %q, want %q", f, got, want)
		}
	}
}
