package main

import (
	"fmt"
	"strings"

	"github.com/gomca/gomca/abi/internal/spec"
)

func page() string {
	return "<!-- " + notice + " -->\n# MPI functions in C\n\n" +
		"The [C library](c.md) exports these functions, each with a `PMPI_` twin. `[_c]` marks those that also have a large-count form.\n\n" +
		"## Working\n\n" + listing(true) +
		"\n## Not supported\n\nThese link, and raise `MPI_ERR_UNSUPPORTED_OPERATION` through the error handler.\n\n" + listing(false)
}

func listing(supported bool) string {
	text := "| Chapter | Functions |\n|---|---|\n"
	for _, c := range spec.Chapters {
		var names []string
		for _, f := range c.All() {
			switch {
			case f.Supported() != supported:
			case f.Large:
				names = append(names, "`MPI_"+f.Name+"[_c]`")
			default:
				names = append(names, "`"+f.Prefix()+f.Name+"`")
			}
		}
		if names != nil {
			text += fmt.Sprintf("| %s | %s |\n", c.Title, strings.Join(names, ", "))
		}
	}
	return text
}
