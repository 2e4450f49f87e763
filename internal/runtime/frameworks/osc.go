package frameworks

import (
	"github.com/gomca/gomca/internal/plugin/proxy"
	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

// KernelCopy says whether windows may use process_vm_readv and process_vm_writev.
var KernelCopy = params.Bool("osc_base_kernel_copy", true,
	"Reach a window's ordinary memory on this host by the kernel's copy, where the host allows that. Otherwise its owner does the copying.",
	params.Level(5))

// OSC reaches the memory of MPI's windows.
var OSC = &registry.Framework{
	Name:      "osc",
	Title:     "one-sided communication of MPI",
	Scope:     registry.PerWindow,
	Proxy:     proxy.OSC,
	Essential: []string{"direct"},
	Params:    params.Specs(KernelCopy),
}
