package main

import (
	"debug/elf"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gomca/gomca/abi/internal/direct"
	"github.com/gomca/gomca/internal/testing/jobtest"
)

// bothWays runs a test with direct calls and without, given the arguments for mcarun.
// The ranks poll as if they had CPUs of their own, or no direct call would wait.
func bothWays(t *testing.T, test func(t *testing.T, setting ...string)) {
	t.Helper()
	for name, value := range map[string]string{"direct": "1", "cgo": "0"} {
		t.Run(name, func(t *testing.T) { test(t, "--mca", "mpi_direct_calls", value, "--mca", "mpi_yield_when_idle", "0") })
	}
}

// safeInRuntime is all that a direct call may reach in Go's runtime.
var safeInRuntime = regexp.MustCompile(`^(` + strings.Join([]string{
	// These use no goroutine. The clock needs only the thread's own m.
	`runtime\.(memmove|memclrNoHeapPointers|memequal)`, `time\.Since`,
	// This runs a fabric's library, which is C, on the stack that cgo would give it.
	`.*/mca/device\.callC`,
	// The entry lifts the stack's limit, so this is never called.
	`runtime\.morestack(_noctxt)?`,
	// Nor are these, since no collection is running.
	`(runtime\.)?gcWriteBarrier\d`, `runtime\.wb(Move|Zero)`,
	// These follow a bug of the library's. They end the process, as they would under cgo.
	`runtime\.panic(Bounds|divide|shift|wrap|unsafeslicelen|unsafeslicenilptr)`,
}, "|") + `)(\.abi0)?$`)

// funcValues lists the func values that a direct call uses, with all that they can hold in one.
var funcValues = map[string]*regexp.Regexp{
	// Only reduce.define makes an operation Direct. A generic kernel is held as a closure of its caller.
	"o.kernel": regexp.MustCompile(`objects/reduce\.(init\.\d|define\w+\[[^]]*\])(\.define\w+\[[^]]*\])*\.func\d+$`),
	"o.vector": regexp.MustCompile(`objects/reduce\.[a-z]\w+(Int|Uint|Float)\d+(Wide)?$`),
}

// maxDirectStack leaves room on the smallest fiber, whose stack is a few pages.
const maxDirectStack = 2048

// walk follows calls from a function, and gathers those that a direct call may not make.
type walk struct {
	*callGraph
	deepest map[string]string // the frames of each function's deepest chain of calls
	depths  map[string]int    // the stack that each function needs, with its callees
	faults  []string
}

func (w *walk) visit(f elf.Symbol, path []string) int {
	depth, seen := w.depths[f.Name]
	recurs := slices.Contains(path, f.Name)
	if seen && !recurs || safeInRuntime.MatchString(f.Name) {
		return depth
	}
	path = append(path, f.Name)
	fault := func(what any) int {
		w.faults = append(w.faults, fmt.Sprintf("%v:\n\t%s", what, strings.Join(path, "\n\t")))
		return 0
	}
	if recurs {
		return fault("it is recursive")
	}
	w.depths[f.Name] = 0
	if strings.HasPrefix(f.Name, "runtime.") || !strings.Contains(f.Name, ".") {
		return fault("it needs Go's runtime")
	}
	callees, frame, err := w.callees(f)
	if err != nil {
		return fault(err)
	}
	for _, callee := range callees {
		if below := w.visit(callee, path); below > depth {
			depth = below
			w.deepest[f.Name] = w.deepest[callee.Name]
		}
	}
	w.deepest[f.Name] = fmt.Sprintf("\n\t%d in %s%s", frame, f.Name, w.deepest[f.Name])
	w.depths[f.Name] = frame + depth
	if depth <= maxDirectStack && frame+depth > maxDirectStack {
		fault(fmt.Sprintf("it takes %d bytes of stack (%s)", frame+depth, w.deepest[f.Name]))
	}
	return frame + depth
}

func TestDirectCallsNeedNoGoroutine(t *testing.T) {
	t.Parallel()
	if !direct.Tested {
		t.Skip("this processor, or this release of Go, has no direct calls")
	}
	g := readCallGraph(t, install(t).path("lib/libmpi_abi.so.1"), funcValues)
	from := func(name string) (w *walk, depth int) {
		roots := g.matching(regexp.MustCompile(regexp.QuoteMeta(name) + `$`))
		if len(roots) != 1 {
			t.Fatalf("%d functions are named %s", len(roots), name)
		}
		w = &walk{callGraph: g, depths: map[string]int{}, deepest: map[string]string{}}
		return w, w.visit(roots[0], nil)
	}
	w, depth := from("cabi.enterDirectly")
	t.Logf("%d functions, and %d bytes of stack", len(w.depths), depth)
	for _, fault := range w.faults {
		t.Error(fault)
	}
	// These lie behind interfaces and func values.
	for _, f := range g.matching(regexp.MustCompile(`ob1\.\(\*module\)\.[A-Z]\w+Direct$|reduce\.(sum|product|minimum|maximum|logical|bit)\w*(\[go\.shape.*\])?(\.abi0)?$`)) {
		if _, reached := w.depths[f.Name]; !reached {
			t.Errorf("the walk did not reach %s", f.Name)
		}
	}
	for name, want := range map[string]string{"ob1.(*unexpected).hold": "needs Go's runtime", "progress.(*Engine).Fail": "targets are unknown"} {
		if w, _ := from(name); !strings.Contains(strings.Join(w.faults, "\n"), want) {
			t.Errorf("the walk from %s did not find that it %s: %q", name, want, w.faults)
		}
	}
}

// With GOGC=1 each few calls that allocate start a collection, and with clobberfree
// whatever that frees by mistake is spoilt at once.
func TestShortCallsUnderStress(t *testing.T) {
	t.Parallel()
	in := install(t)
	program := in.compile(t, "testdata/short.c", "-O1")
	bothWays(t, func(t *testing.T, setting ...string) {
		for _, mode := range []string{"plain", "signals", "threads", "fiber"} {
			t.Run(mode, func(t *testing.T) {
				argv := slices.Concat([]string{in.path("bin/mcarun"), "-n", "2"}, setting, []string{program, mode})
				expect(t, jobtest.Job{Argv: argv, Env: []string{"GOGC=1", "GODEBUG=clobberfree=1"}}.Run(t), "ok\n")
			})
		}
	})
}

func TestShortCallsAreCheap(t *testing.T) {
	t.Parallel()
	in := install(t)
	program := in.compile(t, "testdata/short.c", "-O1")
	bothWays(t, func(t *testing.T, setting ...string) {
		var onThread, onFiber, byCgo float64
		_, err := fmt.Sscan(in.run(t, 1, append(setting, program, "cost")...).Succeeded(t), &onThread, &onFiber, &byCgo)
		must(t, err)
		// Without the bounds of its stack, a call from a fiber takes a thousand times as long.
		if onFiber > 20*byCgo {
			t.Errorf("a call takes %.0f ns on a fiber, and %.0f ns on the thread", onFiber, byCgo)
		}
		// This shows which way the other tests go. A direct call takes a fifth of the time.
		if want := direct.Tested && strings.HasSuffix(t.Name(), "direct"); (onThread < 0.6*byCgo) != want {
			t.Errorf("a send to nobody takes %.0f ns, and a call by cgo %.0f ns", onThread, byCgo)
		}
	})
}
