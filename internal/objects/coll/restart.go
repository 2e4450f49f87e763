package coll

import "github.com/gomca/gomca/internal/runtime/core"

func init() { core.OnRestart(forgetProcess) }

// forgetProcess drops what belonged to the communicators of a process that has been finalized.
func forgetProcess() {
	clear(watchdog.histories)
	clear(watchdog.creations)
	watchdog.unsent, watchdog.interval = nil, 0
	checksums = checksum{}
	resident.segments, retired = nil, nil
	selection.cached = 0
}
