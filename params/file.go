package params

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/gomca/gomca/internal/textfile"
)

const maxFileSize = 1 << 20

// fileContent is what a parameter file says, in the order of its lines.
type fileContent struct {
	settings []Setting
	exports  []exportLine
}

type exportLine struct {
	operand string // of -x
	origin  Origin
}

func readFile(origin Origin) (fileContent, error) {
	text, err := textfile.Read(origin.File, "parameter file", maxFileSize)
	if err != nil {
		return fileContent{}, err
	}
	return parseFile(text, origin)
}

// parseFile returns what the good lines say, with an error for the first few bad ones.
func parseFile(text string, origin Origin) (fileContent, error) {
	const mostFaults = 5
	p := fileParser{origin: origin}
	var faults []error
	for line := range strings.SplitSeq(textfile.Plain(text), "\n") {
		p.origin.Line++
		p.rest = line
		if err := p.line(); err != nil && len(faults) < mostFaults {
			faults = append(faults, fmt.Errorf("%s:%d: %w: %.80q", origin.File, p.origin.Line, err, strings.TrimSpace(line)))
		}
	}
	if p.commentLine > 0 {
		faults = append(faults, fmt.Errorf("%s:%d: this /* comment has no closing */", origin.File, p.commentLine))
	}
	return p.fileContent, errors.Join(faults...)
}

type fileParser struct {
	fileContent
	origin      Origin
	rest        string // what is left of the line
	commentLine int    // where the open /* comment began, or 0
}

var errBadLine = errors.New(`expected "name = value", "--mca name value" or "-x NAME[=value]"`)

func (p *fileParser) line() error {
	switch {
	case p.atEnd():
		return nil
	case strings.ContainsRune(p.rest, 0):
		return errors.New("not text; save the file as UTF-8")
	case p.rest[0] == '-':
		return p.options()
	}
	return p.assignment()
}

// assignment reads "[export] name = value".
func (p *fileParser) assignment() error {
	left, right, ok := strings.Cut(p.rest, "=")
	words := strings.FieldsFunc(left, unicode.IsSpace)
	exported := len(words) == 2 && strings.EqualFold(words[0], "export")
	if exported {
		words = words[1:]
	}
	if !ok || len(words) != 1 || !isName(words[0]) {
		return errBadLine
	}
	p.rest = right
	value, err := p.value()
	if err != nil {
		return err
	}
	if !p.atEnd() {
		return errors.New("text follows the value; put the whole value in one pair of quotes")
	}
	if exported {
		return p.export(words[0] + "=" + value)
	}
	return p.set(words[0], value)
}

// options reads a line of "--mca name value", "-x operand" and "name=value".
func (p *fileParser) options() error {
	words, err := p.words()
	for err == nil && len(words) > 0 {
		name, value, isAssignment := strings.Cut(words[0], "=")
		switch {
		case words[0] == `\`: // copied from a shell script
			words = words[1:]
		case isMCAFlag(words[0]) && len(words) >= 3 && !isMCAFlag(words[2]) && !isExportFlag(words[2]):
			words, err = words[3:], p.set(words[1], words[2])
		case isExportFlag(words[0]) && len(words) >= 2:
			words, err = words[2:], p.export(words[1])
		case isAssignment:
			words, err = words[1:], p.set(name, value)
		default:
			err = errBadLine
		}
	}
	return err
}

func (p *fileParser) set(name, value string) error {
	name, _ = cutEnvPrefix(name)
	if !isName(name) || name[0] == '-' {
		return errBadLine
	}
	p.settings = append(p.settings, Setting{name, value, p.origin})
	return nil
}

func (p *fileParser) export(operand string) error {
	name, value, hasValue := strings.Cut(operand, "=")
	if _, isParameter := cutEnvPrefix(name); isParameter && hasValue {
		return p.set(name, value)
	}
	if !hasValue {
		name = strings.TrimSuffix(name, "*")
	}
	if !isName(name) || name[0] == '-' {
		return errBadLine
	}
	p.exports = append(p.exports, exportLine{operand, p.origin})
	return nil
}

func isExportFlag(word string) bool { return word == "-x" || word == "--x" }
