// Package textfile reads the files that users write, however their editors saved them.
package textfile

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns a file of at most limit bytes, a whole number of MiB, as UTF-8
// without a byte-order mark. Errors call the file what, such as "hostfile".
func Read(path, what string, limit int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("cannot read the %s: %w", what, err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), limit+1))
	if err != nil {
		return "", fmt.Errorf("cannot read the %s: %w", what, err)
	}
	if int64(len(text)) > limit {
		return "", fmt.Errorf("%s is larger than %d MiB, the limit for a %s", path, limit>>20, what)
	}
	return string(text), nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// UnixLines makes every line end a "\n".
func UnixLines(text string) string { return lineEnds.Replace(text) }

var oddSpace = strings.NewReplacer("\uFEFF", "", "\u200B", "",
	"\u00A0", " ", "\u2002", " ", "\u2003", " ", "\u2007", " ", "\u2009", " ", "\u202F", " ", "\u3000", " ")

// Plain is UnixLines, and also undoes what pasting from a page and joining files leave
// behind: each kind of space becomes a plain one, and invisible marks go.
func Plain(text string) string {
	return oddSpace.Replace(UnixLines(text))
}

// EachLine calls do with the number and the text of every line that is not blank.
// It stops at the first error, to which it adds the path and the line.
func EachLine(path, text string, do func(number int, line string) error) error {
	for i, line := range strings.Split(Plain(text), "\n") {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		if err := do(i+1, line); err != nil {
			return fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
	}
	return nil
}
