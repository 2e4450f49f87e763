//go:build !(linux && amd64 && gc && go1.26 && !go1.27)

package direct

import "github.com/gomca/gomca/mca/progress"

// Tested is true for the releases of Go, and the processors, that have direct calls.
const Tested = false

// Enable returns 0, since direct calls have not been tested here.
func Enable(*progress.Engine, Func) uintptr { return 0 }

func marking() bool { return false }
