package main

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"

	"github.com/gomca/gomca/mca"
)

const gomcaModule = "github.com/gomca/gomca"

// gomca is where a new module gets gomca from.
type gomca struct {
	version string
	dir     string // its source, or "" to fetch the version
	modules string // a module proxy with its dependencies, in an installation
}

// findGomca prefers source that is at hand, which is sure to match the commands.
func findGomca(given string) (g gomca, err error) {
	g.version = "v" + mca.Version
	if regexp.MustCompile(`^v\d+\.\d+\.\d+[^/]*$`).MatchString(given) {
		g.version = given
		return g, nil
	}
	if given != "" {
		g.dir, err = filepath.Abs(given)
		if err == nil && !isGomca(g.dir) {
			err = fmt.Errorf("--gomca %s: that is neither a version nor a directory with the module %s", given, gomcaModule)
		}
		return g, err
	}
	self, err := os.Executable()
	if err != nil {
		return g, err
	}
	prefix := filepath.Dir(filepath.Dir(self))
	share := filepath.Join(prefix, "share", "gomca")
	switch build, _ := debug.ReadBuildInfo(); {
	case isGomca(prefix): // after make
		g.dir = prefix
	case isGomca(filepath.Join(share, "src")): // after make install
		g.dir, g.modules = filepath.Join(share, "src"), filepath.Join(share, "modules")
	case build != nil && build.Main.Sum != "": // after go install ...@version
		g.version = build.Main.Version
	}
	return g, nil
}

func isGomca(dir string) bool {
	text, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
	return regexp.MustCompile(`(?m)^module ` + gomcaModule + `\s`).Match(text)
}

// writeModule makes dir a module, and fills the module cache, so that a plain
// go build then needs no network.
func (g gomca) writeModule(dir, name string) error {
	tool, source := goTool{dir: dir}, g.dir
	if source == "" {
		tool.run("mod", "init", name)
		tool.run("mod", "download", gomcaModule+"@"+g.version)
		source = tool.run("list", "-m", "-f={{.Dir}}", gomcaModule+"@"+g.version)
		if tool.err != nil {
			return fmt.Errorf("cannot fetch gomca %s; give --gomca DIR to use a checkout: %w", g.version, tool.err)
		}
	}
	// Starting from gomca's own requirements leaves nothing to look up.
	for _, file := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join(source, file))
		tool.err = errors.Join(tool.err, err, os.WriteFile(filepath.Join(dir, file), text, 0o644))
	}
	tool.run("mod", "edit", "-module="+name, "-require="+gomcaModule+"@"+g.version)
	if g.dir == "" {
		tool.run("mod", "download", gomcaModule) // for its checksum
	} else {
		tool.run("mod", "edit", "-replace="+gomcaModule+"="+g.dir)
	}
	if g.modules != "" {
		installed := url.URL{Scheme: "file", Path: g.modules}
		tool.env = []string{"GOPROXY=" + installed.String() + "," + tool.run("env", "GOPROXY")}
	}
	tool.run("list", "-deps", "-test")
	return tool.err
}

// goTool runs the go command in a directory, until it first fails.
type goTool struct {
	dir string
	env []string
	err error
}

func (t *goTool) run(args ...string) string {
	if t.err != nil {
		return ""
	}
	cmd := exec.Command("go", args...)
	var complaints strings.Builder
	cmd.Dir, cmd.Stderr = t.dir, &complaints
	cmd.Env = append(append(cmd.Environ(), "GOWORK=off"), t.env...)
	out, err := cmd.Output()
	if err != nil {
		t.err = fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, strings.TrimSpace(complaints.String()))
	}
	return strings.TrimSpace(string(out))
}
