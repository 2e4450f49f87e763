package params

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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
	f, err := os.Open(origin.File)
	if err != nil {
		return fileContent{}, fmt.Errorf("cannot read parameter file: %w", err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(f, textunicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if err != nil {
		return fileContent{}, fmt.Errorf("cannot read parameter file: %w", err)
	}
	if len(data) > maxFileSize {
		return fileContent{}, fmt.Errorf("%s is larger than %d MiB, the limit for a parameter file", origin.File, maxFileSize>>20)
	}
	return parseFile(string(data), origin)
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// parseFile stops at the first bad line.
func parseFile(text string, origin Origin) (fileContent, error) {
	p := fileParser{origin: origin}
	for line := range strings.SplitSeq(lineEnds.Replace(text), "\n") {
		p.origin.Line++
		p.rest = line
		if err := p.line(); err != nil {
			return fileContent{}, fmt.Errorf("%s:%d: %w: %.80q", origin.File, p.origin.Line, err, strings.TrimSpace(line))
		}
	}
	if p.commentLine > 0 {
		return fileContent{}, fmt.Errorf("%s:%d: this /* comment has no closing */", origin.File, p.commentLine)
	}
	return p.fileContent, nil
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

// atEnd skips blanks and comments, and reports whether the line is used up.
func (p *fileParser) atEnd() bool {
	for {
		if p.commentLine > 0 {
			var closed bool
			if _, p.rest, closed = strings.Cut(p.rest, "*/"); !closed {
				return true
			}
			p.commentLine = 0
		}
		p.rest = strings.TrimLeftFunc(p.rest, isBlank)
		if !strings.HasPrefix(p.rest, "/*") {
			return p.rest == "" || commentMark(p.rest) != ""
		}
		p.rest, p.commentLine = p.rest[2:], p.origin.Line
	}
}

// assignment reads "[export] name = value".
func (p *fileParser) assignment() error {
	left, right, ok := strings.Cut(p.rest, "=")
	words := strings.FieldsFunc(left, isBlank)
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

// value reads quoted text, or else up to a comment that follows a blank.
func (p *fileParser) value() (string, error) {
	text := strings.TrimLeftFunc(p.rest, isBlank)
	if first, _ := utf8.DecodeRuneInString(text); closingQuote(first) != 0 {
		p.rest = text
		return p.quoted()
	}
	// "#fff" and "//host/dir" are values, whereas "# text" is a comment after an empty one.
	if mark := commentMark(text); mark != "" && text != p.rest {
		if next, size := utf8.DecodeRuneInString(text[len(mark):]); size == 0 || isBlank(next) {
			return "", nil
		}
	}
	end := len(text)
	for i, r := range text {
		if isBlank(r) && commentMark(text[i+utf8.RuneLen(r):]) != "" {
			end = i
			break
		}
	}
	value := strings.TrimRightFunc(text[:end], isBlank)
	p.rest = text[end:]
	if strings.Contains(value, " "+EnvPrefix) {
		return "", errors.New("write one assignment on each line")
	}
	if strings.HasSuffix(value, `\`) {
		return "", errors.New("a value cannot go on to the next line; quote it if it ends in a backslash")
	}
	return value, checkLiteral(value)
}

// checkLiteral refuses what a shell would expand, since taking it literally is rarely what was meant.
func checkLiteral(text string) error {
	for _, after := range strings.Split(text, "$")[1:] {
		if r, _ := utf8.DecodeRuneInString(after); unicode.IsLetter(r) || strings.ContainsRune("_{(", r) {
			return errors.New("variables are not expanded; write the value out, use ~ for the home directory, or keep the $ with single quotes")
		}
	}
	return nil
}

// quoted reads from an opening quote to its partner. There are no escapes.
func (p *fileParser) quoted() (string, error) {
	open, size := utf8.DecodeRuneInString(p.rest)
	text, rest, closed := strings.Cut(p.rest[size:], string(closingQuote(open)))
	if !closed {
		return "", errors.New("a quote is not closed")
	}
	p.rest = rest
	if open == '\'' {
		return text, nil
	}
	return text, checkLiteral(text)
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

func (p *fileParser) words() ([]string, error) {
	var words []string
	for !p.atEnd() {
		word, err := p.word()
		if err != nil {
			return nil, err
		}
		words = append(words, word)
	}
	return words, nil
}

// word reads up to a blank that is neither in quotes nor beside a list's comma.
func (p *fileParser) word() (string, error) {
	var word strings.Builder
	for p.rest != "" {
		var text string
		var err error
		switch r, _ := utf8.DecodeRuneInString(p.rest); {
		case closingQuote(r) != 0:
			text, err = p.quoted()
		case isBlank(r):
			if p.rest = strings.TrimLeftFunc(p.rest, isBlank); !continuesList(word.String(), p.rest) {
				return word.String(), nil
			}
		default:
			end := strings.IndexFunc(p.rest, func(r rune) bool { return isBlank(r) || closingQuote(r) != 0 })
			if end < 0 {
				end = len(p.rest)
			}
			text, p.rest = p.rest[:end], p.rest[end:]
			err = checkLiteral(text)
		}
		if err != nil {
			return "", err
		}
		word.WriteString(text)
	}
	return word.String(), nil
}

func continuesList(word, rest string) bool {
	return strings.HasPrefix(rest, ",") ||
		strings.HasSuffix(word, ",") && !strings.HasPrefix(rest, "-") && commentMark(rest) == ""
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

func commentMark(text string) string {
	for _, mark := range [...]string{"#", "//", "/*"} {
		if strings.HasPrefix(text, mark) {
			return mark
		}
	}
	return ""
}

// closingQuote also knows the curly quotes that come with text pasted from a web page.
func closingQuote(open rune) rune {
	switch open {
	case '"', '\'':
		return open
	case '“':
		return '”'
	case '‘':
		return '’'
	}
	return 0
}

// isBlank includes the byte-order mark, which joining two files leaves in the middle.
func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' }
