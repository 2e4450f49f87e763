package main

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/gomca/gomca/internal/textfile"
	"github.com/gomca/gomca/internal/tools/jobflags"
)

const maxAppFileSize = 16 << 20

// beforeComment matches a line up to a # or // that begins a word outside quotes.
var beforeComment = regexp.MustCompile(`^((?:(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^'"\\])*?\s)??)(?:#|//)`)

// readAppFile replaces the command line's one part with those of the file. The flags
// of that part are their defaults.
func (o *options) readAppFile() error {
	path, defaults := o.appFile, o.parts[0]
	if defaults.argv != nil {
		return fmt.Errorf("--app %s names the programs, so %q cannot follow it: move that into the file", path, defaults.argv[0])
	}
	text, err := textfile.Read(path, "application file", maxAppFileSize)
	if err != nil {
		return err
	}
	o.parts, o.appFile = nil, ""
	err = textfile.EachLine(path, text, func(number int, line string) error {
		return o.addAppLine(fmt.Sprintf("%s:%d", path, number), line)
	})
	if err != nil {
		return err
	}
	if o.parts == nil {
		return fmt.Errorf("%s: the application file names no program", path)
	}
	o.exports = append(o.exports, defaults.exports...)
	for _, p := range o.parts {
		p.variables = slices.Concat(defaults.variables, p.variables)
		p.dir, p.path, p.Hostfile = cmp.Or(p.dir, defaults.dir), cmp.Or(p.path, defaults.path), cmp.Or(p.Hostfile, defaults.Hostfile)
		if p.Hosts == nil {
			p.Hosts = defaults.Hosts
		}
	}
	return nil
}

func (o *options) addAppLine(origin, line string) error {
	if match := beforeComment.FindStringSubmatch(line); match != nil {
		line = match[1]
	}
	words, err := jobflags.Words(line)
	if err != nil || len(words) == 0 {
		return err
	}
	if last := len(words) - 1; words[last] == ":" { // Hydra's files may keep the command line's colons
		words = words[:last]
	}
	earlier := len(o.parts)
	if err := o.parseParts(words); err != nil {
		return err
	}
	for _, p := range o.parts[earlier:] {
		p.Origin = origin
	}
	p := o.parts[len(o.parts)-1]
	switch {
	case o.appFile != "":
		return errors.New("an application file cannot name another")
	case p.argv == nil:
		return errors.New("no program is named: a line is [flags] PROGRAM [ARG...]")
	}
	return nil
}
