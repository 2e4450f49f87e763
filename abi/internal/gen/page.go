package main

import (
	"fmt"
	"strings"

	"github.com/gomca/gomca/abi/internal/spec"
)

func page() string {
	return "<!-- " + notice + " -->\n# MPI functions in C\n\n" +
		"The [C library](c.md) exports these functions, each with a `PMPI_` twin. `[_c]` marks those that also have a large-count form.\n\n" +
		listing()
}

func listing() string {
	text := "| Chapter | Functions |\n|---|---|\n"
	for _, c := range spec.Chapters {
		var names []string
		for _, f := range c.All() {
			name := f.Prefix() + f.Name
			if f.Large {
				name += "[_c]"
			}
			names = append(names, "`"+name+"`")
		}
		text += fmt.Sprintf("| %s | %s |\n", c.Title, strings.Join(names, ", "))
	}
	return text
}
