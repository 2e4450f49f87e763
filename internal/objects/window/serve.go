package window

import (
	"encoding/binary"

	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/runtime/frames"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/rma"
	"github.com/gomca/gomca/mca/shm"
)

// The argument of an invocation, in little-endian numbers:
//
//	call (2 bytes)  the operation's ID (2)  spans (4)  an address and a length (8 each) for each  the operand
const (
	headerSize = 8
	spanSize   = 16
)

// The calls.
const (
	callUpdate = iota
	callFetch  // an update that is answered with the old values
	callLocate // one span, and no operation; answered with the attached memory there
)

var le = binary.LittleEndian

func appendCall(argument []byte, call, op uint16, spans []shm.Span) []byte {
	argument = le.AppendUint16(argument, call)
	argument = le.AppendUint16(argument, op)
	argument = le.AppendUint32(argument, uint32(len(spans)))
	return appendSpans(argument, spans...)
}

func appendSpans(b []byte, spans ...shm.Span) []byte {
	for _, s := range spans {
		b = le.AppendUint64(b, s.Address)
		b = le.AppendUint64(b, s.Length)
	}
	return b
}

func decodeSpan(b []byte) shm.Span { return shm.Span{Address: le.Uint64(b), Length: le.Uint64(b[8:])} }

func appendUpdate(argument []byte, op uint16, fetches bool, spans []shm.Span, operand []byte) []byte {
	call := uint16(callUpdate)
	if fetches {
		call = callFetch
	}
	return append(appendCall(argument, call, op, spans), operand...)
}

// exposed is this rank's part of a window, as the target of frames.
type exposed struct {
	memory   []byte
	control  []byte
	attached *attachments // nil unless the window is dynamic
	offers   []offer

	// These need the engine's lock.
	work   workspace
	answer []byte
}

// Bytes returns nil unless all of them are in the window.
func (e *exposed) Bytes(offset, length uint64) []byte {
	if e.attached != nil {
		return e.attached.bytes(offset, length)
	}
	return rma.Memory(e.memory).Bytes(offset, length)
}

func errDetached() error {
	return errclass.RMARange.Errorf("out of the window's range: the memory was detached during the access")
}

func (e *exposed) ReadSpans(dst []byte, spans []shm.Span) error {
	for _, s := range spans {
		memory := e.Bytes(s.Address, s.Length)
		if memory == nil {
			return errDetached()
		}
		dst = dst[copy(dst, memory):]
	}
	return nil
}

func (e *exposed) WriteSpans(spans []shm.Span, src []byte) error {
	for _, s := range spans {
		memory := e.Bytes(s.Address, s.Length)
		if memory == nil {
			return errDetached()
		}
		src = src[copy(memory, src):]
	}
	return nil
}

// Invoke serves another rank's call.
func (e *exposed) Invoke(argument []byte) (answer []byte, ok bool) {
	if len(argument) < headerSize {
		return nil, false
	}
	call, id, count := le.Uint16(argument), le.Uint16(argument[2:]), int(le.Uint32(argument[4:]))
	body := argument[headerSize:]
	switch {
	case count == 0 || count > len(body)/spanSize || call > callLocate:
		return nil, false
	case call == callLocate && e.attached != nil:
		e.answer = appendSpans(e.answer[:0], e.attached.find(decodeSpan(body)))
		return e.answer, true
	}
	b, ok := e.decodeBatch(body[:count*spanSize])
	op, operand := operations()[id], body[count*spanSize:]
	switch {
	case !ok || op == nil || !op.Whole(len(operand)):
		return nil, false
	case op == CompareSwap && len(operand) != 2*b.length, op != CompareSwap && len(operand) > b.length:
		return nil, false
	case op == Replace && call == callUpdate && len(operand) != b.length:
		return nil, false
	}
	var result *mca.Buffer
	if call == callFetch {
		answer = resize(&e.answer, b.length)
		result = &mca.Buffer{Bytes: answer}
	}
	if takeGuard(e.control) != nil {
		return nil, false
	}
	defer releaseGuard(e.control)
	return answer, b.update(e, op, operand, result) == nil
}

func (e *exposed) decodeBatch(spans []byte) (b batch, ok bool) {
	b.workspace = &e.work
	b.spans = b.spans[:0]
	for ; len(spans) > 0; spans = spans[spanSize:] {
		s := decodeSpan(spans)
		if e.Bytes(s.Address, s.Length) == nil {
			return b, false
		}
		b.spans = append(b.spans, s)
		b.length += int(s.Length)
	}
	return b, b.length <= frames.MaxArgument
}
