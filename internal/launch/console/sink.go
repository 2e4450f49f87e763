package console

import (
	"bytes"
	"io"
	"time"
)

// While one source's line is unfinished, the others wait for it, but only this
// long after it began, and only while they have this little to say.
const (
	holdTime  = time.Second
	holdBytes = 16 << 20
)

type piece struct {
	from Source
	data []byte
	last bool
}

// sink is one destination of many sources' lines.
type sink struct {
	w     io.Writer
	label func(Source) []byte

	open  bool      // the last line shown has no end yet
	owner Source    // whose it is
	until time.Time // when the others stop waiting for it

	held      []piece // never the owner's
	heldBytes int
}

func (s *sink) reserved() bool {
	return s.open && s.heldBytes < holdBytes && time.Now().Before(s.until)
}

func (s *sink) write(p piece) error {
	if s.open && p.from == s.owner || len(s.held) == 0 && !s.reserved() {
		if err := s.show(p); err != nil {
			return err
		}
	} else {
		s.held = append(s.held, p)
		s.heldBytes += len(p.data)
	}
	return s.tick()
}

// tick offers the held pieces again if the line is free. One of them may
// reserve it anew.
func (s *sink) tick() error {
	if len(s.held) == 0 || s.reserved() {
		return nil
	}
	held := s.held
	s.held, s.heldBytes, s.until = nil, 0, time.Time{}
	for _, p := range held {
		if err := s.write(p); err != nil {
			return err
		}
	}
	return nil
}

func (s *sink) flush() error {
	for len(s.held) > 0 {
		s.until = time.Time{}
		if err := s.tick(); err != nil {
			return err
		}
	}
	return nil
}

func (s *sink) show(p piece) error {
	continues := s.open && s.owner == p.from
	if len(p.data) == 0 && !continues {
		return nil
	}
	label := s.label(p.from)
	text := p.data
	if label != nil {
		text = labelled(label, p.data, continues)
	}
	if s.open && !continues {
		text = append([]byte("\n"), text...)
	}
	if !continues || bytes.IndexByte(p.data, '\n') >= 0 {
		s.until = time.Now().Add(holdTime)
	}
	s.owner, s.open = p.from, !bytes.HasSuffix(p.data, []byte("\n"))
	if p.last {
		s.until = time.Time{}
		if s.open && label != nil {
			text, s.open = append(text, '\n'), false
		}
	}
	return s.put(text)
}

func (s *sink) put(text []byte) error {
	if s.w == nil || len(text) == 0 {
		return nil
	}
	_, err := s.w.Write(text)
	return err
}

// labelled starts each line of data with label, except a first line that
// continues an earlier piece.
func labelled(label, data []byte, continues bool) []byte {
	var text []byte
	for line := range bytes.Lines(data) {
		if !continues {
			text = append(text, label...)
		}
		text, continues = append(text, line...), false
	}
	return text
}
