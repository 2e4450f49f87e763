package launch

import (
	"fmt"

	"github.com/gomca/gomca/internal/runtime/pmi"
)

func (report pmiEvents) Called(rank, id int, call pmi.Call) {
	report(message{Kind: kindCall, Rank: rank, Code: id, Call: &call})
}

// serveCall carries out a rank's call, or begins to.
func (h *head) serveCall(m message) {
	send := m.from.send
	reply := func(result pmi.Result) { send(message{Kind: kindReturn, Rank: m.Rank, Code: m.Code, Result: &result}) }
	switch call, names := m.Call, &h.family.names; {
	case call.Op == pmi.OpSpawn && call.Spawn != nil:
		h.spawn(*call.Spawn, m.Rank, reply)
	case call.Op == pmi.OpPublish:
		reply(pmi.Result{Refused: names.Publish(call.Service, string(call.Data)) != nil})
	case call.Op == pmi.OpUnpublish:
		reply(pmi.Result{Refused: names.Unpublish(call.Service) != nil})
	case call.Op == pmi.OpLookup:
		go func() { // it may wait for another job
			port, err := names.Lookup(call.Service)
			reply(pmi.Result{Data: []byte(port), Refused: err != nil})
		}()
	case call.Op == pmi.OpGreeting:
		reply(pmi.Result{Data: h.origin.greeting()})
	case call.Op == pmi.OpAnswer && h.origin.greeting() != nil:
		h.answerParent(call.Data)
		reply(pmi.Result{})
	case call.Op == pmi.OpWithdraw && h.origin != nil:
		h.withdraw()
	default:
		reply(pmi.Result{Fault: fmt.Sprintf("mcarun does not serve the request %.40q here", call.Op)})
	}
}
