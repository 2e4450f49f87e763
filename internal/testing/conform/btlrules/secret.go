package btlrules

import (
	"crypto/rand"
	"time"

	"github.com/gomca/gomca/internal/testing/conform"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/progress"
)

// silentRefusal is how long a caller must stay unheard, if nothing tells it that
// it has been refused.
const silentRefusal = time.Second

// secret gives two ranks different secrets, and has rank 1 send to rank 0. The
// module may refuse in any way, in Start, in Dial or in silence.
func secret(r *conform.Rank) {
	n := surveyed(r)
	n.needOtherRank()
	started := make(chan error, 1)
	go func() { started <- n.startModule([]byte(rand.Text())) }() // it may wait for ever for the other rank
	if n.ID == 1 {
		n.callWithoutSecret(started)
	}
	n.Barrier()
	time.Sleep(conform.Pause)
	n.Locked(func() {
		if n.ID == 0 && n.due[1] > 0 {
			n.Failf("a frame arrived from rank 1, which was started with another secret: have each caller prove that it knows Job.Secret")
		}
	})
}

// callWithoutSecret returns when a frame has been refused, or has had time to arrive.
func (n *node) callWithoutSecret(started <-chan error) {
	select {
	case err := <-started:
		if err != nil {
			return
		}
	case <-time.After(n.StepLimit() / 2):
		return
	}
	n.Step("sending to rank 0 without its secret")
	n.Engine.Lock()
	defer n.Engine.Unlock()
	var taken progress.Completion
	kind, word, body := n.next(0, 8)
	n.net.Endpoint(0).Send(kind, word, &mca.Buffer{Bytes: body}, &taken)
	// A failure of the engine ends either wait, and is a refusal.
	_ = n.Engine.WaitAtMost(n.StepLimit()/2, taken.Done)
	n.Step("giving the frame time to arrive")
	_ = n.Engine.WaitAtMost(min(silentRefusal, n.StepLimit()/2), func() bool { return false })
}
