package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/kits"
)

func TestGuideListsEveryRule(t *testing.T) {
	guide, err := os.ReadFile(filepath.Join(jobtest.Root(), "docs", "writing-plugins.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, kit := range kits.All() {
		suite := kit.Suite
		table := fmt.Sprintf("### The rules of %s\n\n| Rule | Demand |\n|---|---|\n", suite.Framework)
		for _, rule := range suite.Rules {
			table += fmt.Sprintf("| %s | %s |\n", rule.Name, rule.Demand)
		}
		if !strings.Contains(string(guide), table) {
			t.Errorf("docs/writing-plugins.md should have:\n%s", table)
		}
	}
}
