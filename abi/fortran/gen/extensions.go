package main

import (
	"fmt"

	"github.com/gomca/gomca/abi/internal/spec"
)

// The extensions are for mpif.h and the module mpi, and have no explicit interface.

// extensionConstants is mpif-ext.h, and the body of the module mpi_ext.
func extensionConstants() (text string) {
	for _, d := range spec.Extensions {
		for _, c := range d.Constants {
			text += fmt.Sprintf("      integer, parameter :: MPIX_%s = %d\n", c.Name, c.Value)
		}
	}
	return text
}

func extensionEntries() string {
	text := "\n#include \"mpi-ext.h\"\n"
	for _, c := range spec.Chapters {
		for _, f := range c.All() {
			if p := (procedure{f, spec.Ordinary, c.Number}); f.Extension {
				text += p.entry(p.function(), integers, false) + p.plainNames()
			}
		}
	}
	return text
}
