package main

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"text/template"

	"github.com/gomca/gomca/internal/tools/cli"
)

//go:embed templates
var templates embed.FS

// scaffold is what the templates are filled in with.
type scaffold struct{ Framework, Name, File string }

func newCommand() command {
	flags := cli.NewFlagSet("mcaplugin new")
	source := flags.String("gomca", "", "build against the checkout in `DIR`, or fetch this version, such as v0.1.0 (default: the source beside this command, or else its version)")
	return command{flags, "FRAMEWORK NAME DIR", func(operands []string) error {
		framework, name := operands[0], operands[1]
		return scaffold{framework, name, fileName(framework, name)}.create(operands[2], *source)
	}}
}

func (s scaffold) create(dir, source string) error {
	if _, err := suiteOf(s.Framework); err != nil {
		return err
	}
	if !regexp.MustCompile(`^[a-z][a-z0-9]{0,31}$`).MatchString(s.Name) || s.Name == "base" || s.Name == "all" {
		return fmt.Errorf("%q cannot name a component: use up to 32 small letters and digits, a letter first, and neither base nor all", s.Name)
	}
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new directory", dir)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	gomca, err := findGomca(source)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if err := errors.Join(s.write(dir, "main.go", s.Framework+".go"), s.write(dir, "main_test.go", "test.go"), gomca.writeModule(dir, s.File)); err != nil {
		for _, name := range []string{"main.go", "main_test.go", "go.mod", "go.sum"} {
			os.Remove(filepath.Join(dir, name)) // so that the command can be given again
		}
		return err
	}
	return s.fill(os.Stdout, "next.txt")
}

func (s scaffold) write(dir, file, templateName string) error {
	var text bytes.Buffer
	if err := s.fill(&text, templateName); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, file), text.Bytes(), 0o644)
}

func (s scaffold) fill(w io.Writer, templateName string) error {
	return template.Must(template.ParseFS(templates, "templates/"+templateName+".tmpl")).Execute(w, s)
}
