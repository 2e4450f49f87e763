package cli

// Version is gomca's release, as major.minor.patch.
const Version = "0.1.0"

// VersionLine is what a command prints for --version.
func VersionLine(command string) string { return command + " (gomca) " + Version }
