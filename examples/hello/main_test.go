package main

import (
	"fmt"
	"os"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func TestRanksGreetInOrder(t *testing.T) {
	host, err := os.Hostname()
	if err != nil {
		t.Fatal(err)
	}
	var want string
	for rank := range 3 {
		want += fmt.Sprintf("Hello from rank %d of 3 on %s\n", rank, host)
	}
	if got := jobtest.Run(t, jobtest.Mcarun(t), "-n", "3", jobtest.Build(t, "examples/hello")).Succeeded(t); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
