// Command man writes gomca's man pages as the Markdown that go-md2man reads. "make man" runs
// it in the module's root, with a directory that holds the commands and receives the pages.
//
// A command's page has its help, and then the manual's page of the same name. Every other
// page of the manual becomes gomca-NAME(7), and the README becomes gomca(7).
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gomca/gomca/mca"
)

// command has what a command's help does not say.
type command struct {
	summary string
	source  string // the manual's page about it
}

var commands = map[string]command{
	"mcarun":    {"start a parallel job", "docs/mcarun.md"},
	"mcainfo":   {"show gomca's components, parameters and running jobs", "docs/mcainfo.md"},
	"mcabench":  {"time gomca beside other MPI libraries, and tune it", "docs/mcabench.md"},
	"mcaplugin": {"start a gomca plugin, or check one", "docs/writing-plugins.md"},
	"mcacc":     {"compile C, C++ and Fortran programs against gomca", "docs/c.md"},
}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "Usage: man DIR")
		os.Exit(2)
	}
	err := writePages(os.Args[1])
	if err != nil {
		fmt.Fprintln(os.Stderr, "man:", err)
		os.Exit(1)
	}
}

func writePages(dir string) error {
	for name, c := range commands {
		err := c.writePage(dir, page{name, 1})
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	sources, err := filepath.Glob("docs/*.md")
	if err != nil {
		return err
	}
	for _, source := range append(sources, "README.md") {
		p := pageOf(source)
		if p.section == 1 {
			continue
		}
		title, body, err := readManual(source)
		if err != nil {
			return err
		}
		if title == p.name {
			title = "MPI and OpenSHMEM for Go, C and Fortran"
		}
		err = p.write(dir, title, "## Description\n\n"+body)
		if err != nil {
			return err
		}
	}
	return nil
}

func (c command) writePage(dir string, p page) error {
	help, err := exec.Command(filepath.Join(dir, p.name), "--help").Output()
	if err != nil {
		return err
	}
	_, manual, err := readManual(c.source)
	if err != nil {
		return err
	}
	body := fromHelp(string(help))
	related := pageOf("README.md").String()
	if pageOf(c.source) == p {
		body += "## Using it\n\n" + manual
	} else {
		related += ", " + pageOf(c.source).String()
	}
	return p.write(dir, c.summary, body+"\n## See also\n\n"+related+"\n")
}

type page struct {
	name    string
	section int
}

// pageOf returns the man page that holds a file of the manual.
func pageOf(source string) page {
	name := strings.TrimSuffix(filepath.Base(source), ".md")
	_, isCommand := commands[name]
	switch {
	case isCommand:
		return page{name, 1}
	case name == "README":
		return page{"gomca", 7}
	}
	return page{"gomca-" + name, 7}
}

func (p page) String() string { return fmt.Sprintf("**%s**(%d)", p.name, p.section) }

func (p page) write(dir, summary, body string) error {
	const layout = "# %s %d \"\" \"gomca %s\" \"gomca manual\"\n\n## Name\n\n%s - %s\n\n%s"
	text := fmt.Sprintf(layout, strings.ToUpper(p.name), p.section, mca.Version, p.name, summary, body)
	path := filepath.Join(dir, fmt.Sprintf("%s.%d.md", p.name, p.section))
	return os.WriteFile(path, []byte(outsideCode(text, capitalizeSections)), 0o644)
}
