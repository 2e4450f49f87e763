// Command mcacc compiles and links C, C++ and Fortran programs against gomca's libraries.
package main

import (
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

Runs the compiler with what it needs for gomca's headers, modules and libraries.
The language is C, unless an option, a source file or a name such as mpicxx or mpifort says otherwise.

  --showme, -show     print the command, and do not run it
  --showme:WHAT       print a part: command, compile, link, incdirs, libdirs, libs or version
  --c++, --fortran    use the C++ or the Fortran compiler
  --help, --version   as the only argument: print this text, or gomca's and the compiler's release

MCACC_CC (default cc), MCACC_CXX (c++) and MCACC_FC (gfortran) name the compilers. So do Open MPI's
OMPI_CC, OMPI_CXX and OMPI_FC, MPICH's MPICH_CC and its like, and -cc=, -cxx= and -fc=.
OMPI_CPPFLAGS, OMPI_CFLAGS, OMPI_CXXFLAGS, OMPI_FCFLAGS, OMPI_LDFLAGS and OMPI_LIBS add flags.
`

func main() {
	if err := run(filepath.Base(os.Args[0]), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "mcacc:", err)
		os.Exit(1)
	}
}

var (
	showme    = regexp.MustCompile(`^--?(?:show(?:me(?::(.*))?)?|(?:compile|link)[-_]info|show-(compile|link)-info)$`)
	stopsLink = regexp.MustCompile(`^-(c|S|E|M|MM|fsyntax-only)$`)
	plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)
	pathFlag  = regexp.MustCompile(`^-[IL]`)
)

func run(name string, given []string) error {
	if syntax().Complete(os.Stdout, given) {
		return nil
	}
	lang, show, part := languageOf(name, given), false, ""
	var args []string
	var compiler string
	for _, arg := range given {
		match := showme.FindStringSubmatch(arg)
		switch {
		case match != nil:
			show, part = true, match[1]+match[2]
		case strings.HasPrefix(arg, lang.chooser):
			compiler = strings.TrimSpace(arg[len(lang.chooser):])
		case arg != cxx.option && arg != fortran.option:
			args = append(args, arg)
		}
	}
	command := lang.command(compiler)
	switch strings.Join(given, " ") {
	case "--help", "-h", "--showme:help", "-showme:help":
		fmt.Print(usage)
		return nil
	case "--version":
		fmt.Println(cli.VersionLine("mcacc"))
		if _, err := installation(lang); err != nil {
			return nil // go install brings no C library, and so no compiler to name
		}
	}

	parts, err := installation(lang)
	if err != nil {
		return err
	}
	parts["command"], parts[""] = command, slices.Concat(command, lang.defaults(command), parts["compile"], args)
	hasInput := slices.ContainsFunc(args, func(arg string) bool { return arg == "-" || !strings.HasPrefix(arg, "-") })
	if (hasInput || show) && !slices.ContainsFunc(args, stopsLink.MatchString) {
		parts[""] = append(parts[""], parts["link"]...)
	}
	if show {
		return printPart(parts, part)
	}
	path, err := exec.LookPath(command[0])
	if err != nil {
		return fmt.Errorf("%w: install a compiler, or name one in %s", err, lang.variables[0])
	}
	if isSelf(path) {
		return fmt.Errorf("the compiler %s is this wrapper itself: name a real one in %s", command[0], lang.variables[0])
	}
	return syscall.Exec(path, parts[""], os.Environ())
}

func isSelf(path string) bool {
	self, _ := os.Stat("/proc/self/exe") // what cannot be looked at is not the same
	other, _ := os.Stat(path)
	return os.SameFile(self, other)
}

// installation gives the flags for the library that was installed with this command.
func installation(lang *language) (map[string][]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	prefix := filepath.Dir(filepath.Dir(self))
	include, lib := filepath.Join(prefix, "include", "gomca"), filepath.Join(prefix, "lib", "gomca")
	if _, err := os.Stat(lib); err != nil { // a source tree
		include, lib = filepath.Dir(include), filepath.Dir(lib)
	}
	if _, err := os.Stat(filepath.Join(lib, "lib"+lang.libraries[0]+".so")); err != nil {
		return nil, fmt.Errorf("%s has no lib%s.so: build gomca with make, on a machine that has %s", lib, lang.libraries[0], lang.needs)
	}
	link := append([]string{"-L" + lib, "-Wl,-rpath," + lib}, wordsOf("OMPI_LDFLAGS")...)
	for _, name := range lang.libraries {
		link = append(link, "-l"+name)
	}
	return map[string][]string{
		"incdirs": {include}, "libdirs": {lib}, "libs": lang.libraries,
		"compile": append([]string{"-I" + include}, wordsOf(lang.flags...)...),
		"link":    append(link, wordsOf("OMPI_LIBS")...),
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
