package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-shellwords"

	"github.com/gomca/gomca/internal/testing/conform"
	"github.com/gomca/gomca/internal/testing/kits"
	"github.com/gomca/gomca/internal/tools/cli"
	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

type checker struct {
	sources  params.Sources
	only     []string
	launcher string
	subject  conform.Subject
}

func checkCommand() command {
	var c checker
	fs := cli.NewFlagSet("mcaplugin check")
	cli.ParamFlags(fs, &c.sources)
	fs.StringArrayVar(&c.only, "rule", nil, "check only the rule `NAME`; may be repeated")
	fs.StringVar(&c.launcher, "launcher", "", "for a bootstrap: start ranks with this `COMMAND`, followed by their number and their program")
	fs.DurationVar(&c.subject.StallLimit, "patience", conform.DefaultStallLimit, "call it a hang when nothing has happened for this `TIME`")
	return command{fs, "PATH", func(operands []string) error { return c.check(operands[0]) }}
}

func (c *checker) check(path string) error {
	if c.subject.StallLimit < time.Second {
		return fmt.Errorf("--patience %v: give 1s or more", c.subject.StallLimit)
	}
	scratch, err := os.MkdirTemp("", "mcaplugin")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	suite, err := c.load(path, scratch)
	if err != nil {
		return err
	}
	title := suite.Framework + "/" + c.subject.Name
	suite.Launcher, err = shellwords.Parse(c.launcher)
	if err != nil {
		return fmt.Errorf("--launcher %s: %w", c.launcher, err)
	}
	if suite.Launched != (len(suite.Launcher) > 0) {
		return errors.New("a bootstrap, and no other component, needs its launcher's command, as in --launcher 'srun --mpi=pmix -n'")
	}
	rules, err := c.choose(suite)
	if err != nil {
		return err
	}
	kept := 0
	for _, rule := range rules {
		switch err := suite.Check(rule, c.subject); {
		case err == nil:
			fmt.Println("ok  ", rule.Name)
			kept++
		case errors.Is(err, conform.ErrSkipped) && rule.Name == suite.Rules[0].Name:
			return fmt.Errorf("%s cannot be checked on this host: %w", path, err)
		case errors.Is(err, conform.ErrSkipped):
			fmt.Printf("--   %s (%v)\n", rule.Name, err)
		default:
			fmt.Println("FAIL", rule.Name)
			return fmt.Errorf("%s: %w", title, err)
		}
	}
	fmt.Printf("%s conforms (rules kept: %d, skipped: %d)\n", title, kept, len(rules)-kept)
	return nil
}

// load describes the plugin, and checks its file and the settings. A file that
// has the wrong name gets the right one in scratch.
func (c *checker) load(path, scratch string) (suite conform.Suite, err error) {
	c.subject.Path, err = filepath.Abs(path)
	if err != nil {
		return suite, err
	}
	c.subject.Settings, err = params.Load(c.sources)
	if err != nil {
		return suite, err
	}
	plugin, err := registry.Load(path)
	if err != nil {
		return suite, err
	}
	info := plugin.Info()
	if want := fileName(info.Framework, info.Name); filepath.Base(path) != want {
		warn(fmt.Sprintf("%s holds %s/%s, so jobs find it only under the name %s", path, info.Framework, info.Name, want))
		link := filepath.Join(scratch, filepath.Base(want))
		if err := os.Symlink(c.subject.Path, link); err != nil {
			return suite, err
		}
		c.subject.Path = link
	}
	kit, err := kits.Lookup(info.Framework)
	if err != nil {
		return suite, err
	}
	suite = kit.Suite
	c.subject.Name = info.Name
	warnings, err := suite.Vet(c.subject)
	for _, warning := range warnings {
		warn(warning)
	}
	return suite, err
}

func warn(text string) { fmt.Fprintln(os.Stderr, "mcaplugin: warning:", text) }

func fileName(framework, name string) string { return "mca_" + framework + "_" + name }

func (c *checker) choose(suite conform.Suite) (rules []conform.Rule, err error) {
	var names []string
	for _, rule := range suite.Rules {
		names = append(names, rule.Name)
		if len(c.only) == 0 || slices.Contains(c.only, rule.Name) {
			rules = append(rules, rule)
		}
	}
	for _, name := range c.only {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("--rule %s: the rules of a %s are: %s", name, suite.Framework, strings.Join(names, ", "))
		}
	}
	return rules, nil
}
