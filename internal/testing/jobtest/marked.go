package jobtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// MarkedLines returns, as "main.go:12", the lines of a source file that end with comment. There must be some.
func MarkedLines(t testing.TB, path, comment string) (places []string) {
	t.Helper()
	source, err := os.ReadFile(path)
	check(t, err)
	for i, line := range strings.Split(string(source), "\n") {
		if strings.HasSuffix(line, " "+comment) {
			places = append(places, fmt.Sprintf("%s:%d", filepath.Base(path), i+1))
		}
	}
	if places == nil {
		t.Fatalf("no line of %s ends with %q", path, comment)
	}
	return places
}
