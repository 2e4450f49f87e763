package inquiry

import (
	"runtime"
	"strings"
)

// These match one goroutine's part of what runtime.Stack writes.
var (
	// creator matches the function that has started it, or that WaitGroup.Go runs in it.
	creator = lazily(`(?m)^(.*)\n.*\nsync\.\(\*WaitGroup\)\.Go\.func1\(|^created by (\S+)`)
	// joining matches a goroutine that is parked until others end, and its caller.
	joining = lazily(`^goroutine \d+ \[(?:sync\.WaitGroup\.Wait.*\n(?:sync\..*\n.*\n)+(.*)|chan receive.*\n(testing\.(?:\(\*T\)\.Run|tRunner)))`)
	// testKit matches the functions that run a rank under go test.
	testKit = lazily(module + `mpi/mpitest\.`)
)

// ActiveGoroutines counts the program's goroutines, apart from those that only wait for
// others to end. It stops the world.
func ActiveGoroutines() (n int) {
	for stack := range strings.SplitSeq(allStacks(), "\n\n") {
		if by := creator().FindStringSubmatch(stack); by != nil && isOurs(by[1]+by[2]) {
			continue
		}
		if in := joining().FindStringSubmatch(stack); in == nil || isOurs(in[1]) {
			n++
		}
	}
	return n
}

func isOurs(function string) bool {
	return inner().MatchString(function) || dependency().MatchString(function) || testKit().MatchString(function)
}

// allStacks tells a parked goroutine from one that has been woken, as a goroutine profile does not.
func allStacks() string {
	for room := 64 << 10; ; room *= 4 {
		text := make([]byte, room)
		if n := runtime.Stack(text, true); n < room {
			return string(text[:n])
		}
	}
}
