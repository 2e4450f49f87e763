package observe

import (
	"maps"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gomca/gomca/internal/runtime/inquiry"
)

// Site is a place from which the program calls a function. There is one Site for each.
type Site struct {
	ID   int    // counts this process's sites from 0
	Name string // of the function, as "mpi.Recv" or "MPI_Recv"

	place func() string
}

// Place is the file and the line, as "solver.go:81". For a C program without
// debugging information it is a function and an offset. It may be empty.
func (s *Site) Place() string { return s.place() }

func (s *Site) String() string {
	if s == nil {
		return "a call inside the library"
	}
	return inquiry.CallAt(s.Name, s.Place())
}

var siteCount atomic.Int32

func newSite(name string, place func() string) *Site {
	return &Site{ID: int(siteCount.Add(1)) - 1, Name: name, place: sync.OnceValue(place)}
}

// node is part of a tree whose edges are return addresses, from the innermost outwards.
// A path ends with the first address in the program. Readers take no lock.
type node struct {
	children atomic.Pointer[map[uintptr]*node]
	leaf     bool
	site     *Site
}

var (
	goSites, foreignSites node
	growing               sync.Mutex
)

func (n *node) child(address uintptr) *node {
	if children := n.children.Load(); children != nil {
		return (*children)[address]
	}
	return nil
}

func (n *node) find(path []uintptr) (site *Site, found bool) {
	for _, address := range path {
		n = n.child(address)
		if n == nil {
			break
		}
		if n.leaf {
			return n.site, true
		}
	}
	return nil, false
}

// add returns the site of a path, for which it calls create if there is none.
func (n *node) add(path []uintptr, create func() *Site) *Site {
	growing.Lock()
	defer growing.Unlock()
	for i, address := range path {
		next := n.child(address)
		if next == nil {
			next = new(node)
			if i == len(path)-1 {
				next.leaf, next.site = true, create()
			}
			children := map[uintptr]*node{address: next}
			if old := n.children.Load(); old != nil {
				maps.Copy(children, *old)
			}
			n.children.Store(&children)
		}
		n = next
	}
	return n.site
}

// maxDepth is more frames than the library has between an entry and a hook.
const maxDepth = 24

// goroutine tells the running goroutine from the others that are alive.
func goroutine() uintptr

// returnAddresses follows the frame pointers within the goroutine's stack, and
// returns how many addresses it has found. It is much faster than runtime.Callers.
//
//go:noescape
func returnAddresses(into *[maxDepth]uintptr) int

func siteOnStack() *Site {
	var addresses [maxDepth]uintptr
	path := addresses[:returnAddresses(&addresses)]
	if site, found := goSites.find(path); found {
		return site
	}
	for i, address := range path {
		if !inLibrary(address) {
			path = path[:i+1]
			break
		}
	}
	return goSites.add(path, readStack)
}

// inLibrary reports whether an address is in a function of the library's that is not inlined in the program.
func inLibrary(address uintptr) bool {
	f := runtime.FuncForPC(address - 1)
	return f != nil && inquiry.InLibrary(runtime.FuncForPC(f.Entry()).Name())
}

// byWords makes one site of the paths that lead from one line. It needs growing.
var byWords = map[[2]string]*Site{}

func readStack() *Site {
	stack := make([]uintptr, 4*maxDepth)
	name, place := inquiry.Entry(stack[:runtime.Callers(0, stack)])
	if name == "" {
		return nil
	}
	words := [2]string{name, place}
	if byWords[words] == nil {
		byWords[words] = newSite(name, func() string { return place })
	}
	return byWords[words]
}

// Foreign is a call from C.
type Foreign struct {
	Function uintptr // tells the function from all others
	Return   uintptr // the address in the program, or 0
	Symbols  Symbols
}

// Symbols gives the words for calls from C.
type Symbols interface {
	Name(function uintptr) string
	Place(returnAddress uintptr) string
}

func foreignSite(f Foreign) *Site {
	path := [...]uintptr{f.Function, f.Return}
	if site, found := foreignSites.find(path[:]); found {
		return site
	}
	symbols, address := f.Symbols, f.Return
	return foreignSites.add(path[:], func() *Site {
		return newSite(symbols.Name(f.Function), func() string { return symbols.Place(address) })
	})
}
