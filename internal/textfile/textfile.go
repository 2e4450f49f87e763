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
