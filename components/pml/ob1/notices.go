package ob1

import (
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
)

// kindNotice holds a notice, which nothing matches and which takes no credit.
const kindNotice = 24

var _ pml.Notifier = (*module)(nil)

func (m *module) Notify(peer int32, body []byte) {
	m.peer(peer).endpoint.Send(kindNotice, 0, &mca.Buffer{Bytes: body}, &m.unheeded)
}

func (m *module) OnNotice(take func(from int32, body []byte)) { m.takeNotice = take }
