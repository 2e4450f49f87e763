package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"text/template"

	"github.com/gomca/gomca/internal/testing/kits"
	"github.com/gomca/gomca/internal/tools/cli"
)

const nextSteps = `Wrote %[1]s/%[2]s. In its directory:

  go build     makes %[3]s
  go test      checks it against the contract of a %[1]s
  mcarun -n 2 --mca mca_base_component_path "$PWD" --mca %[1]s %[2]s --mca mca_base_report 1 PROGRAM
`

var componentName = regexp.MustCompile(`^[a-z][a-z0-9]{0,31}$`)

// newPlugin is what a scaffold is filled in with.
type newPlugin struct{ Framework, Name, File string }

func newCommand() command {
	flags := cli.NewFlagSet("mcaplugin new")
	source := flags.String("gomca", "", "build against the checkout in `DIR`, or fetch this version, such as v0.2.0 (default: the source beside this command, or else its version)")
	return command{flags, "FRAMEWORK NAME DIR", func(operands []string) error {
		framework, name, dir := operands[0], operands[1], operands[2]
		return newPlugin{framework, name, fileName(framework, name)}.create(dir, *source)
	}}
}

func (p newPlugin) create(dir, source string) error {
	kit, err := kits.Lookup(p.Framework)
	if err != nil {
		return err
	}
	if kit.Scaffold == nil {
		return fmt.Errorf("the framework %s has no scaffold; docs/writing-plugins.md names a component to start from", p.Framework)
	}
	if !componentName.MatchString(p.Name) || p.Name == "base" || p.Name == "all" {
		return fmt.Errorf("%q cannot name a component: use up to 32 small letters and digits, a letter first, and neither base nor all", p.Name)
	}
	if err := checkEmpty(dir); err != nil {
		return err
	}
	gomca, err := findGomca(source)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	written := []string{"go.mod", "go.sum"}
	for file, text := range kit.Scaffold {
		err = errors.Join(err, p.write(filepath.Join(dir, file), text))
		written = append(written, file)
	}
	err = errors.Join(err, gomca.writeModule(dir, p.File))
	if err != nil {
		for _, file := range written {
			os.Remove(filepath.Join(dir, file)) // so that the command can be given again
		}
		return err
	}
	_, err = fmt.Printf(nextSteps, p.Framework, p.Name, p.File)
	return err
}

func checkEmpty(dir string) error {
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new directory", dir)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (p newPlugin) write(path, text string) error {
	var filled bytes.Buffer
	if err := template.Must(template.New(path).Parse(text)).Execute(&filled, p); err != nil {
		return err
	}
	return os.WriteFile(path, filled.Bytes(), 0o644)
}
