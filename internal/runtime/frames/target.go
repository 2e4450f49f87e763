package frames

import (
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/rma"
)

// serve performs a request, or touches nothing and returns false if it is malformed.
func (c *Carrier) serve(from *bml.Endpoint, kind uint8, place uint64, body []byte) bool {
	switch {
	case kind == kindPut:
		part := c.regions.Bytes(place, uint64(len(body)))
		copy(part, body)
		return part != nil
	case kind == kindGet && len(body) == 16:
		return c.serveGet(from, number(body, 0), c.regions.Bytes(place, number(body, 1)))
	case kind == kindApply && len(body) == atomicSize, kind == kindFetch && len(body) == atomicSize+8:
		return c.serveAtomic(from, place, body)
	case kind == kindInvoke:
		_, ok := c.invokeAt(place, body)
		return ok
	case kind == kindQuery && len(body) >= 8:
		answer, ok := c.invokeAt(place, body[8:])
		if ok {
			c.sendCopy(from, kindAnswer, number(body, 0), answer, &c.unheeded)
		}
		return ok
	}
	return kind == kindFlush && len(body) == 0
}

func (c *Carrier) serveGet(to *bml.Endpoint, id uint64, part []byte) bool {
	data := mca.Buffer{Bytes: part}
	switch {
	case part == nil:
		return false
	case len(part) <= btl.MaxBody:
		to.Send(kindAnswer, id, &data, &c.unheeded)
	default:
		to.SendControl(kindAnswerLarge, id, c.numbers(to.Offer(&data, &c.unheeded)))
	}
	return true
}

// serveAtomic answers if an id follows the operation.
func (c *Carrier) serveAtomic(from *bml.Endpoint, place uint64, body []byte) bool {
	a := decodeAtomic(body)
	word := c.regions.Bytes(place, uint64(a.Width))
	if !a.Fits(0, len(word)) || place%uint64(a.Width) != 0 {
		return false
	}
	if len(body) == atomicSize {
		a.Apply(word, 0)
		return true
	}
	old := c.scratch[:a.Width]
	rma.PutWord(old, a.Fetch(word, 0))
	from.SendControl(kindAnswer, number(body[atomicSize:], 0), old)
	return true
}

func (c *Carrier) invokeAt(place uint64, argument []byte) (answer []byte, ok bool) {
	invoker, ok := c.regions.at(place).(Invoker)
	if !ok {
		return nil, false
	}
	return invoker.Invoke(argument)
}
