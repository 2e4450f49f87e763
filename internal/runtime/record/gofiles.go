package record

import (
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"sync"
)

// The suffixes of the files that Go's own tools read.
const (
	CPUProfile  = ".cpu.pprof"
	HeapProfile = ".heap.pprof"
	GoTrace     = ".trace"
)

// goFiles holds what Go's profilers have written since the last report.
type goFiles struct {
	profiling, tracing bool

	mu       sync.Mutex
	bySuffix map[string][]byte
}

type goFile struct {
	files  *goFiles
	suffix string
}

func (f goFile) Write(data []byte) (int, error) {
	f.files.mu.Lock()
	defer f.files.mu.Unlock()
	if f.files.bySuffix == nil {
		f.files.bySuffix = map[string][]byte{}
	}
	f.files.bySuffix[f.suffix] = append(f.files.bySuffix[f.suffix], data...)
	return len(data), nil
}

func (f *goFiles) start(o Options) {
	f.profiling = o.Pprof && started("--pprof", pprof.StartCPUProfile(goFile{f, CPUProfile}))
	f.tracing = o.GoTrace && started("--go-trace", trace.Start(goFile{f, GoTrace}))
}

// started warns if the program runs that profiler itself.
func started(flag string, err error) bool {
	if err != nil {
		fmt.Fprintf(os.Stderr, "gomca: %s leaves out this rank: %v\n", flag, err)
	}
	return err == nil
}

func (f *goFiles) stop(o Options) {
	if f.tracing {
		trace.Stop()
	}
	if f.profiling {
		pprof.StopCPUProfile()
	}
	if o.Pprof {
		runtime.GC()                                       // the profile is as of the last collection
		_ = pprof.WriteHeapProfile(goFile{f, HeapProfile}) // whose Write never fails
	}
}

func (f *goFiles) take() map[string][]byte {
	f.mu.Lock()
	defer f.mu.Unlock()
	taken := f.bySuffix
	f.bySuffix = nil
	return taken
}
