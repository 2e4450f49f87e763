package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/fabrics"
)

// Only what go install would build from ./plugins is expected, since the build tags leave some out.
func TestEachPluginRunsUnderItsName(t *testing.T) {
	tags := fabrics.Tags()
	shared := jobtest.Toolchain{Tags: tags}.Build(t, "internal/tools/mca-plugins")
	packages := jobtest.Run(t, "go", "list", "-C", jobtest.Root(), "-tags="+tags, "./plugins/...").Succeeded(t)
	dir := t.TempDir()
	for path := range strings.FieldsSeq(packages) {
		name := filepath.Base(path)
		link := filepath.Join(dir, name)
		err := os.Symlink(shared, link)
		if err != nil {
			t.Fatal(err)
		}
		component := strings.Replace(strings.TrimPrefix(name, "mca_"), "_", "/", 1)
		jobtest.Run(t, link).Failed(t, "This is the gomca plugin "+component+",")
	}
	jobtest.Run(t, shared).Failed(t, "none is called mca-plugins", "mca_btl_sm")
}
