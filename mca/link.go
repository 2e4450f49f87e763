package mca

import (
	"slices"
	"sync"
)

// Component is a component of any framework, such as a btl.Component.
type Component interface{ Info() Info }

var linked struct {
	sync.Mutex
	components []Component
}

// Link adds a component to those that are compiled into this program. Call it
// from init, in a package that programs import for that effect alone. It
// replaces a built-in component of the same name.
func Link(c Component) {
	linked.Lock()
	defer linked.Unlock()
	linked.components = append(linked.components, c)
}

// Linked returns the components that were given to [Link].
func Linked() []Component {
	linked.Lock()
	defer linked.Unlock()
	return slices.Clone(linked.components)
}
