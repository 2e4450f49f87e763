package main

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gomca/gomca/internal/tools/cli"
	"github.com/gomca/gomca/params"
)

// faultFlags declares what is to follow a failure.
func (o *options) faultFlags(fs *pflag.FlagSet) {
	fs.Func("with-ft", "let the job outlive a dead rank, if `MODE` is ulfm (or mpi); the default is no", o.setFaultTolerance)
	cli.Choices(fs, "with-ft", "ulfm", "no")
	fs.Func("restarts", "run a failed job again, up to `N` times; GOMCA_ATTEMPT counts the attempts from 1", func(text string) (err error) {
		o.restarts, err = strconv.Atoi(text)
		if err != nil || o.restarts < 0 {
			return errors.New("want a whole number, 0 or more")
		}
		return nil
	})
}

// setFaultTolerance takes the words that Open MPI does.
func (o *options) setFaultTolerance(mode string) error {
	setting := params.Setting{Name: "mpi_ft_enable"}
	switch strings.ToLower(mode) {
	case "ulfm", "mpi", "yes", "true", "1":
		setting.Value = "true"
	case "no", "none", "false", "0":
		setting.Value = "false"
	default:
		return errors.New("want ulfm or no")
	}
	o.sources.CommandLine = append(o.sources.CommandLine, setting)
	return nil
}
