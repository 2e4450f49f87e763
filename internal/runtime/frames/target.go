package frames

import (
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/spml"
)

// serve performs a request, or touches nothing and returns false if it is malformed.
func (c *Carrier) serve(from *bml.Endpoint, kind uint8, offset uint64, body []byte) (ok bool) {
	var part mca.Buffer
	switch {
	case kind == kindPut:
		if part, ok = c.part(offset, uint64(len(body))); ok {
			copy(part.Bytes, body)
		}
	case kind == kindGet && len(body) == 16:
		if part, ok = c.part(offset, number(body, 1)); ok {
			c.answerGet(from, number(body, 0), &part)
		}
	case kind == kindApply && len(body) == atomicSize:
		a := decodeAtomic(body)
		if ok = a.Fits(offset, len(c.segment)); ok {
			a.Apply(c.segment, int(offset))
		}
	case kind == kindFetch && len(body) == atomicSize+8:
		a := decodeAtomic(body)
		if ok = a.Fits(offset, len(c.segment)); ok {
			old := c.scratch[:a.Width]
			spml.PutWord(old, a.Fetch(c.segment, int(offset)))
			from.SendControl(kindAnswer, number(body[atomicSize:], 0), old)
		}
	case kind == kindFlush:
		ok = len(body) == 0
	}
	return ok
}

func (c *Carrier) part(offset, length uint64) (mca.Buffer, bool) {
	if !spml.Within(offset, length, len(c.segment)) {
		return mca.Buffer{}, false
	}
	return mca.Buffer{Bytes: c.segment[offset:][:length]}, true
}

func (c *Carrier) answerGet(to *bml.Endpoint, id uint64, part *mca.Buffer) {
	if len(part.Bytes) <= btl.MaxBody {
		to.Send(kindAnswer, id, part, &c.unheeded)
		return
	}
	to.SendControl(kindAnswerLarge, id, c.numbers(to.Offer(part, &c.unheeded)))
}
