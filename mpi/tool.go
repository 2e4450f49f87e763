package mpi

import (
	"github.com/gomca/gomca/internal/objects/tool"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/params"
)

// Parameter is an MCA parameter with its value, in plain spelling.
type Parameter struct {
	params.Spec
	Value string
}

func takeInventory() (*tool.Inventory, error) {
	commandLine, err := core.TakeArgs()
	if err != nil {
		return nil, err
	}
	return tool.Take(commandLine)
}

// Parameters lists, by name, the parameters of gomca and of every component that could run
// here. Before [Init] they have the values that it would read.
func Parameters() ([]Parameter, error) {
	inventory, err := takeInventory()
	if err != nil {
		return nil, err
	}
	values, err := inventory.Values()
	if err != nil {
		return nil, err
	}
	all := make([]Parameter, len(inventory.Parameters))
	for i, p := range inventory.Parameters {
		all[i] = Parameter{p.Spec, values.Text(p.Spec)}
	}
	return all, nil
}

// SetParameter does for this rank what "--mca name value" does, and beats that. It comes before
// [Init] and [NewSession], and gives an error for an unknown name or a bad value.
func SetParameter(name, value string) error {
	inventory, err := takeInventory()
	if err != nil {
		return err
	}
	i, err := inventory.Index(name)
	if err != nil {
		return err
	}
	return inventory.Parameters[i].Set(value)
}

// Statistics returns, by name, this process's figures: the library's, and those that its
// components have declared. They are of all communicators, and not only of c.
func (c *Comm) Statistics() []mca.Statistic {
	if c.inner() == nil {
		return nil
	}
	return c.comm.Process().Statistics()
}
