package tests

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// anchors are those that GitHub gives to the headings.
func (p page) anchors() (anchors []string) {
	for _, heading := range find(`(?m)^#+ (.*)`, strings.ToLower(p.prose())) {
		anchors = append(anchors, strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(heading, ""), " ", "-"))
	}
	return anchors
}

func TestDocsLinksResolve(t *testing.T) {
	for _, p := range manual(t) {
		if p != readme && !strings.Contains(readme.text(), "]("+string(p)+")") {
			t.Errorf("the README does not link %s", p)
		}
		for _, link := range find(`\]\(([^):\s]+)\)`, regexp.MustCompile("`.*?`").ReplaceAllString(p.prose(), "")) {
			target := p
			name, anchor, _ := strings.Cut(link, "#")
			if name != "" {
				target = page(path.Join(path.Dir(string(p)), name))
			}
			if _, err := os.Stat(target.file()); err != nil || anchor != "" && !slices.Contains(target.anchors(), anchor) {
				t.Errorf("%s: the link to %s leads nowhere", p, link)
			}
		}
	}
}
