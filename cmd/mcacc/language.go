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

	variables []string // each names the compiler, and the first that is set wins
	compiler  string   // the default
	chooser   string   // MPICH's option that names the compiler, and beats the variables
	flags     []string // the variables that add flags for compiling
	libraries []string
	needs     string // what make needs to build the first library
}

var (
	c = &language{
		variables: []string{"MCACC_CC", "OMPI_CC", "OMPI_MPICC", "OSHMEM_CC", "MPICH_CC"}, chooser: "-cc=", flags: []string{"OMPI_CPPFLAGS", "OMPI_CFLAGS"},
		compiler: "cc", libraries: []string{"mpi_abi"}, needs: "a C compiler",
	}
	cxx = &language{
		option:    "--c++",
		name:      regexp.MustCompile(`(cxx|\+\+|CC)$`),
		source:    regexp.MustCompile(`^[^-].*\.(cc|cpp|cxx|c\+\+|C)$`),
		variables: []string{"MCACC_CXX", "OMPI_CXX", "OMPI_MPICXX", "OSHMEM_CXX", "MPICH_CXX"}, chooser: "-cxx=", flags: []string{"OMPI_CPPFLAGS", "OMPI_CXXFLAGS"},
		compiler: "c++", libraries: c.libraries, needs: c.needs,
	}
	fortran = &language{
		option:    "--fortran",
		name:      regexp.MustCompile(`(fort|f77|f90)$`),
		source:    regexp.MustCompile(`^[^-].*\.(?i:f|for|ftn|fpp|f90|f95|f03|f08)$`),
		variables: []string{"MCACC_FC", "OMPI_FC", "OMPI_MPIFC", "MPICH_FC", "MPICH_F90", "MPICH_F77"}, chooser: "-fc=", flags: []string{"OMPI_FCFLAGS"},
		compiler: "gfortran", libraries: []string{"gomca_fortran", "mpi_abi"},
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

// command returns the compiler. chosen is the operand of the language's chooser, or "".
func (l *language) command(chosen string) []string {
	for _, variable := range l.variables {
		chosen = cmp.Or(chosen, strings.TrimSpace(os.Getenv(variable)))
	}
	return strings.Fields(cmp.Or(chosen, l.compiler))
}

// wordsOf returns the words of some environment variables.
func wordsOf(variables ...string) []string {
	var words []string
	for _, variable := range variables {
		words = append(words, strings.Fields(os.Getenv(variable))...)
	}
	return words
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
