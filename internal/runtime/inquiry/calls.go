package inquiry

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
)

const module = `^github\.com/gomca/gomca/`

// Few jobs need these, and every rank would pay for them in memory.
var (
	// entry matches the functions that Go programs call.
	entry = lazily(module + `((?:mpi|shmem)\.(?:\(\*?\w+\)\.|\w+\.)?[A-Z]\w*)$`)
	// cEntry matches those that the C library calls, for MPI and for OpenSHMEM.
	cEntry    = lazily(module + `abi/internal/cabi\.call([A-Z]\w*)$|^main\.gomcaShmem(\w+)$`)
	wordStart = lazily(`\B[A-Z]`)
	// inner matches all that may lie between an entry and the top of a stack.
	inner = lazily(module + `(mpi|shmem|registry|(internal|mca|components|abi)/[\w/]+)\.`)
	// dependency matches the first functions of goroutines that the runtime, or a library that we use, starts.
	dependency = lazily(`^(runtime|os/signal|os/exec|google\.golang\.org/grpc/internal[\w/]*|github\.com/hashicorp/go-plugin)\.|^google\.golang\.org/grpc\.(newClientStream|\(\*addrConn\))`)
)

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// maxCalls bounds the places that a rank lists.
const maxCalls = 8

// Calls returns where this process's goroutines have called the library from.
// If none has, it returns where the main goroutine is.
func Calls() []Counted[string] {
	counts, elsewhere := map[string]int{}, "in no call"
	for _, record := range stacks() {
		switch call, site, isMain := place(record.Stack()); {
		case call != "":
			counts["in "+CallAt(call, site)]++
		case isMain:
			elsewhere = CallAt("in no call,", site)
		}
	}
	if len(counts) == 0 {
		counts[elsewhere] = 1
	}
	return ListCalls(counts)
}

// ListCalls puts the words for some calls in order, and keeps the first.
func ListCalls(counts map[string]int) (calls []Counted[string]) {
	for _, call := range slices.Sorted(maps.Keys(counts)) {
		calls = append(calls, Counted[string]{call, counts[call]})
	}
	return calls[:min(len(calls), maxCalls)]
}

// ProgramGoroutines counts the goroutines that are not the library's own.
func ProgramGoroutines() (n int) {
	for _, record := range stacks() {
		if first := firstFunction(record.Stack()); first == "runtime.main" || !inner().MatchString(first) && !dependency().MatchString(first) {
			n++
		}
	}
	return n
}

// firstFunction is the one with which a goroutine began.
func firstFunction(stack []uintptr) (name string) {
	frames := runtime.CallersFrames(stack)
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if frame.Function != "runtime.goexit" {
			name = frame.Function
		}
	}
	return name
}

func stacks() []runtime.StackRecord {
	for {
		records := make([]runtime.StackRecord, 2*runtime.NumGoroutine())
		if n, ok := runtime.GoroutineProfile(records); ok {
			return records[:n]
		}
	}
}

// CallAt words a call and its site, which may be empty.
func CallAt(call, site string) string {
	if site == "" {
		return call
	}
	return call + " at " + site
}

// InLibrary reports whether a function may lie between an entry and the top of a stack.
func InLibrary(function string) bool { return inner().MatchString(function) }

// Entry names the program's call that a stack is in, if any, and its file and line.
func Entry(stack []uintptr) (call, site string) {
	call, site, _ = place(stack)
	return call, site
}

// place finds the innermost call from the program into the library, or else
// the innermost line of package main.
func place(stack []uintptr) (call, site string, isMain bool) {
	frames := runtime.CallersFrames(stack)
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		name := strings.ReplaceAll(frame.Function, "[...]", "")
		here := fmt.Sprintf("%s:%d", filepath.Base(frame.File), frame.Line)
		if match := cEntry().FindStringSubmatch(name); match != nil {
			return cName(match[1], match[2]), "", false // Go sees none of C's frames
		}
		switch match := entry().FindStringSubmatch(name); {
		case site != "":
			isMain = isMain || name == "runtime.main"
		case match != nil && (call == "" || !strings.HasSuffix(name, ".Main")):
			call = strings.NewReplacer("(*", "", ")", "").Replace(match[1])
		case call != "" && !inner().MatchString(name):
			return call, here, false
		case strings.HasPrefix(name, "main."):
			site = here
		}
	}
	return call, site, isMain
}

func cName(mpi, shmem string) string {
	if mpi == "" {
		return "OpenSHMEM's " + shmem // which serves a family of C's functions
	}
	return "MPI_" + wordStart().ReplaceAllStringFunc(mpi, func(letter string) string { return "_" + strings.ToLower(letter) })
}
