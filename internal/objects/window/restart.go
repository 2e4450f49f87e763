package window

import (
	"sync"

	"github.com/gomca/gomca/internal/runtime/core"
)

func init() { core.OnRestart(forgetProcess) }

// forgetProcess has the next window open the components again.
func forgetProcess() {
	local.starting = sync.Once{}
	clear(local.windows)
	ownInbox.users = 0
}
