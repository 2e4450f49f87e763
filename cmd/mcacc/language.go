package main

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

type language struct {
	// Any of these chooses the language: an option, a name of this command, or a source file.
	option       string
	name, source *regexp.Regexp

	variable, compiler string // the environment variable that names the compiler, and its default
	libraries          []string
	needs              string // what make needs to build the first library
}

var (
	c   = &language{variable: "MCACC_CC", compiler: "cc", libraries: []string{"mpi_abi"}, needs: "a C compiler"}
	cxx = &language{
		option:   "--c++",
		name:     regexp.MustCompile(`(cxx|\+\+|CC)$`),
		source:   regexp.MustCompile(`^[^-].*\.(cc|cpp|cxx|c\+\+|C)$`),
		variable: "MCACC_CXX", compiler: "c++", libraries: c.libraries, needs: c.needs,
	}
	fortran = &language{
		option:   "--fortran",
		name:     regexp.MustCompile(`(fort|f77|f90)$`),
		source:   regexp.MustCompile(`^[^-].*\.(?i:f|for|ftn|fpp|f90|f95|f03|f08)$`),
		variable: "MCACC_FC", compiler: "gfortran", libraries: []string{"gomca_fortran", "mpi_abi"},
		needs: "a C compiler and gfortran 10 or later",
	}
)

// languageOf heeds what the user asked for before what the files suggest.
func languageOf(name string, args []string) *language {
	others := []*language{fortran, cxx}
	for _, l := range others {
		if l.name.MatchString(name) || slices.Contains(args, l.option) {
			return l
		}
	}
	for _, l := range others {
		if slices.ContainsFunc(args, l.source.MatchString) {
			return l
		}
	}
	return c
}

func (l *language) command() []string {
	return strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv(l.variable)), l.compiler))
}

// defaults are flags that come before the user's. With mpif.h one procedure takes
// buffers of many types, which gfortran refuses unless it is told otherwise.
func (l *language) defaults(command []string) []string {
	isGfortran := func(word string) bool { return strings.Contains(filepath.Base(word), "gfortran") }
	if l == fortran && slices.ContainsFunc(command, isGfortran) {
		return []string{"-fallow-argument-mismatch"}
	}
	return nil
}
