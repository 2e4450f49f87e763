package main

import (
	"os"
	"strconv"

	"github.com/gomca/gomca/internal/launch"
	"github.com/gomca/gomca/internal/tools/jobflags"
)

// adopt serves a program that was started without a launcher, and now spawns.
func adopt() error {
	program, err := os.Readlink("/proc/" + strconv.Itoa(os.Getppid()) + "/exe")
	if err != nil {
		program = "the program"
	}
	o := options{parts: []*part{{Program: jobflags.Program{Ranks: 1}, argv: []string{program}}}, stdin: "none"}
	job, err := o.job()
	if err != nil {
		return err
	}
	job.Signals = launch.NotifySignals()
	return launch.Adopt(os.Stdin, os.Getppid(), job)
}
