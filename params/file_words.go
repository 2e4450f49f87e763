package params

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"
)

// atEnd skips blanks and comments, and reports whether the line is used up.
func (p *fileParser) atEnd() bool {
	for {
		if p.commentLine > 0 {
			var closed bool
			_, p.rest, closed = strings.Cut(p.rest, "*/")
			if !closed {
				return true
			}
			p.commentLine = 0
		}
		p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace)
		if !strings.HasPrefix(p.rest, "/*") {
			return p.rest == "" || commentMark(p.rest) != ""
		}
		p.rest, p.commentLine = p.rest[2:], p.origin.Line
	}
}

// value reads quoted text, or else up to a comment that follows a blank.
func (p *fileParser) value() (string, error) {
	text := strings.TrimLeftFunc(p.rest, unicode.IsSpace)
	if first, _ := utf8.DecodeRuneInString(text); closingQuote(first) != 0 {
		p.rest = text
		return p.quoted()
	}
	// "#fff" and "//host/dir" are values, whereas "# text" is a comment after an empty one.
	if mark := commentMark(text); mark != "" && text != p.rest {
		if next, size := utf8.DecodeRuneInString(text[len(mark):]); size == 0 || unicode.IsSpace(next) {
			return "", nil
		}
	}
	end := len(text)
	for i, r := range text {
		if unicode.IsSpace(r) && commentMark(text[i+utf8.RuneLen(r):]) != "" {
			end = i
			break
		}
	}
	value := strings.TrimRightFunc(text[:end], unicode.IsSpace)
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
		case unicode.IsSpace(r):
			p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace)
			if !continuesList(word.String(), p.rest) {
				return word.String(), nil
			}
		default:
			end := strings.IndexFunc(p.rest, func(r rune) bool { return unicode.IsSpace(r) || closingQuote(r) != 0 })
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
