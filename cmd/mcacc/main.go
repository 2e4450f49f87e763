// Command mcacc compiles and links C and C++ programs against gomca's C library.
package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/gomca/gomca/internal/tools/cli"
)

const usage = `Usage: mcacc [compiler arguments]

Runs the compiler with what it needs for gomca's mpi.h, shmem.h and libmpi_abi.
The language is C++ with --c++, with a C++ source file, or under a name such as mpicxx.

  --showme, -show     print the command, and do not run it
  --showme:WHAT       print a part: command, compile, link, incdirs, libdirs, libs or version
  --c++               use the C++ compiler
  --help, --version   as the only argument: print this text, or gomca's and the compiler's release

MCACC_CC (default cc) and MCACC_CXX (default c++) name the compilers.
`

func main() {
	if err := run(filepath.Base(os.Args[0]), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "mcacc:", err)
		os.Exit(1)
	}
}

var (
	cxxName   = regexp.MustCompile(`(cxx|\+\+|CC)$`)
	cxxSource = regexp.MustCompile(`^[^-].*\.(cc|cpp|cxx|c\+\+|C)$`)
	showme    = regexp.MustCompile(`^--?show(?:me(?::(.*))?)?$`)
	stopsLink = regexp.MustCompile(`^-(c|S|E|M|MM|fsyntax-only)$`)
	plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)
	pathFlag  = regexp.MustCompile(`^-[IL]`)
)

func run(name string, given []string) error {
	cxx, show, part := cxxName.MatchString(name), false, ""
	var args []string
	for _, arg := range given {
		if match := showme.FindStringSubmatch(arg); match != nil {
			show, part = true, match[1]
			continue
		}
		if cxx = cxx || arg == "--c++" || cxxSource.MatchString(arg); arg != "--c++" {
			args = append(args, arg)
		}
	}
	variable, compiler := "MCACC_CC", "cc"
	if cxx {
		variable, compiler = "MCACC_CXX", "c++"
	}
	command := strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv(variable)), compiler))
	switch strings.Join(given, " ") {
	case "--help", "-h":
		fmt.Print(usage)
		return nil
	case "--version":
		fmt.Println(cli.VersionLine("mcacc"))
		if _, err := installation(); err != nil {
			return nil // go install brings no C library, and so no compiler to name
		}
	}

	parts, err := installation()
	if err != nil {
		return err
	}
	parts["command"], parts[""] = command, slices.Concat(command, parts["compile"], args)
	hasInput := slices.ContainsFunc(args, func(arg string) bool { return arg == "-" || !strings.HasPrefix(arg, "-") })
	if (hasInput || show) && !slices.ContainsFunc(args, stopsLink.MatchString) {
		parts[""] = append(parts[""], parts["link"]...)
	}
	if show {
		return printPart(parts, part)
	}
	path, err := exec.LookPath(command[0])
	if err != nil {
		return fmt.Errorf("%w: install a compiler, or name one in %s", err, variable)
	}
	return syscall.Exec(path, parts[""], os.Environ())
}

// installation gives the flags for the library that was installed with this command.
func installation() (map[string][]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	prefix := filepath.Dir(filepath.Dir(self))
	include, lib := filepath.Join(prefix, "include", "gomca"), filepath.Join(prefix, "lib", "gomca")
	if _, err := os.Stat(lib); err != nil { // a source tree
		include, lib = filepath.Dir(include), filepath.Dir(lib)
	}
	if _, err := os.Stat(filepath.Join(lib, "libmpi_abi.so")); err != nil {
		return nil, fmt.Errorf("%s has no libmpi_abi.so: build gomca with make, on a machine that has a C compiler", lib)
	}
	return map[string][]string{
		"incdirs": {include}, "libdirs": {lib}, "libs": {"mpi_abi"},
		"compile": {"-I" + include},
		"link":    {"-L" + lib, "-Wl,-rpath," + lib, "-lmpi_abi"},
	}, nil
}

func printPart(parts map[string][]string, part string) error {
	if part == "version" {
		fmt.Println(cli.VersionLine("mcacc"))
		return nil
	}
	if parts[part] == nil {
		return fmt.Errorf("--showme:%s is unknown: see mcacc --help", part)
	}
	var words []string
	for _, word := range parts[part] {
		if !plainWord.MatchString(word) {
			flag := pathFlag.FindString(word) // CMake needs the quote after it
			word = flag + `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "`", "\\`").Replace(word[len(flag):]) + `"`
		}
		words = append(words, word)
	}
	fmt.Println(strings.Join(words, " "))
	return nil
}
