package cabi

import (
	"fmt"
	"strings"
	"sync"

	"github.com/gomca/gomca/internal/objects/base"
	"github.com/gomca/gomca/internal/objects/errclass"
)

var errhandlers = table[base.Handler]{kind: errhandlerKind}

var predefinedHandlers = map[*base.Handler]handle{
	base.ErrorsAreFatal: mpiErrorsAreFatal, base.ErrorsAbort: mpiErrorsAbort, base.ErrorsReturn: mpiErrorsReturn,
}

func init() {
	for handler, h := range predefinedHandlers {
		errhandlers.define(h, handler)
	}
}

// references counts those that the program holds to each handler of its own. A
// handler has a handle for as long as there is one, and objects may use it for longer.
var references = struct {
	sync.Mutex
	to map[*base.Handler]reference
}{to: map[*base.Handler]reference{}}

type reference struct {
	handle handle
	count  int
}

func addReference(handler *base.Handler) handle {
	if h, found := predefinedHandlers[handler]; found {
		return h
	}
	references.Lock()
	defer references.Unlock()
	r := references.to[handler]
	if r.count == 0 {
		r.handle = errhandlers.add(handler)
	}
	r.count++
	references.to[handler] = r
	return r.handle
}

func errhandlerFree(ref *handle) error {
	handler, err := errhandlers.get(*ref)
	if err != nil {
		return err
	}
	references.Lock()
	defer references.Unlock()
	switch r := references.to[handler]; {
	case r.count > 1:
		references.to[handler] = reference{r.handle, r.count - 1}
	case r.count == 1:
		delete(references.to, handler)
		errhandlers.remove(r.handle)
	}
	*ref = mpiErrhandlerNull
	return nil
}

func createErrhandler(k base.Kind, function address, out *handle) error {
	if function.null() {
		return nullArgument("the handler's function")
	}
	*out = addReference(&base.Handler{For: k, Function: func(o *object, code errclass.Code) {
		host.HandleLater(uintptr(function), o.Handle, int(code))
	}})
	return nil
}

func setErrhandler(of base.Owner, h *base.Handler) error { return of.Base().SetHandler(h) }

func getErrhandler(of base.Owner, out *handle) error {
	*out = addReference(of.Base().Handler())
	return nil
}

func callErrhandler(of base.Owner, code int) error {
	text, _ := errclass.Code(code).Text() // the program may raise any number
	report(of.Base(), errclass.Code(code), fmt.Sprintf("the program raised the error %d: %s", code, text))
	return nil
}

func report(o *object, code errclass.Code, message string) {
	switch h := o.Handler(); {
	case h.Fatal:
		Abort(int(code), message)
	case h.Function != nil:
		h.Function(o, code)
	}
}

// raise passes an error to its handler, and returns its code.
func (c *call) raise(a *Arguments, wide bool, err error) int {
	code, name := errclass.Of(err), c.name
	if wide {
		name += "_c"
	}
	message := fmt.Sprintf("%s: %v (%v)", name, c.cause(err), code)
	code.Remember(message)
	if !c.quiet {
		report(c.subjectOf(a, err), code, message)
	}
	return int(code)
}

// cause is the text of an error, less the name of a collective that is the call itself.
func (c *call) cause(err error) string {
	collective, rest, _ := strings.Cut(err.Error(), ": ")
	for _, form := range []string{"MPI" + collective, "MPII" + collective, "MPI" + collective + "init"} {
		if strings.EqualFold(form, strings.ReplaceAll(c.name, "_", "")) {
			return rest
		}
	}
	return err.Error()
}

func (c *call) subjectOf(a *Arguments, err error) *object {
	subject := base.Blamed(err)
	if subject == nil && c.subject != nil {
		subject = c.subject(handle(a[c.position]))
	}
	if subject != nil {
		return subject
	}
	// Since MPI 4 an error of no object goes to MPI_COMM_SELF. Older programs set only the world's handler.
	for _, h := range []handle{mpiCommSelf, mpiCommWorld} {
		if fallback := commSubject(h); fallback != nil && fallback.OwnHandler() != nil {
			return fallback
		}
	}
	return new(object)
}

// errhandlerSubject stands in for the object that a call failed to make.
func errhandlerSubject(h handle) *object {
	handler := errhandlers.find(h)
	if handler == nil {
		return nil
	}
	unmade := base.New(handler.For, "", handler)
	unmade.Handle = mpiCommNull
	if handler.For == base.Session {
		unmade.Handle = mpiSessionNull
	}
	return &unmade
}
