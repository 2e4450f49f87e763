package core

import (
	"errors"

	"github.com/gomca/gomca/params"
)

// overrides are the names and values that the program has set. They need the lock of shared.
var overrides []string

// ErrTooLate is the error for a parameter that is set while there is a Process.
var ErrTooLate = errors.New("parameters are read at the start, and cannot be set after Init or in a session")

// Override sets a parameter for each later Process, as if with --mca.
func Override(name, value string) error {
	shared.Lock()
	defer shared.Unlock()
	if shared.process != nil {
		return ErrTooLate
	}
	overrides = append(overrides, name, value)
	return nil
}

// Settings returns those of the program's Process, if it has one, and otherwise those that the next would have.
func Settings(commandLine []params.Setting) (settings params.Settings, inForce bool, err error) {
	shared.Lock()
	defer shared.Unlock()
	if shared.process != nil {
		return shared.process.Settings, true, nil
	}
	settings, err = loadSettings(commandLine)
	return settings, false, err
}

func loadSettings(commandLine []params.Setting) (params.Settings, error) {
	settings, err := params.Load(params.Sources{CommandLine: commandLine})
	return settings.With(overrides...), err
}
