package cli

import "github.com/gomca/gomca/mca"

// VersionLine is what a command prints for --version.
func VersionLine(command string) string { return command + " (gomca) " + mca.Version }
