package ring

import (
	"errors"
	"time"

	"github.com/gomca/gomca/mca/progress"
)

// deathGrace is how long the hang-up of a relay waits for a better account.
const deathGrace = 500 * time.Millisecond

// FailRelay fails a locked engine with what [Receiver.Ended] was told of a ring
// between processes of one rank. A death counts only after a moment, since the
// rank learns of it too, with the plugin's exit status and last words.
func FailRelay(engine *progress.Engine, err error) {
	if !errors.Is(err, errDied) {
		engine.Fail(err)
		return
	}
	time.AfterFunc(deathGrace, func() {
		engine.Lock()
		defer engine.Unlock()
		engine.Fail(err)
	})
}
