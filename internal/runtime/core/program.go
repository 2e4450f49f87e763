package core

import (
	"fmt"
	"os"
	"sync"

	"github.com/gomca/gomca/params"
)

// TakeArgs takes each "--mca name value" out of os.Args, the first time that it
// is called, and returns them.
var TakeArgs = sync.OnceValues(func() ([]params.Setting, error) {
	commandLine, rest, err := params.ExtractArgs(os.Args[1:])
	if err == nil && len(commandLine) > 0 {
		os.Args = append(os.Args[:1], rest...)
	}
	return commandLine, err
})

// Exit ends a process that has no job to abort.
func Exit(status int, message string) {
	fmt.Fprintln(os.Stderr, "gomca:", message)
	os.Exit(status)
}
