package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestFilesAreCurrent(t *testing.T) {
	for name, want := range files() {
		if got, err := os.ReadFile(filepath.Join("..", abi, name)); err != nil || string(got) != want {
			t.Errorf("%s is not what the table gives (%v): run go generate ./abi/internal/cshmem", name, err)
		}
	}
}
