package params

import (
	"os"
	"os/exec"
	"path/filepath"
)

// SiteDir returns the directory of the site's parameter files, or "" if no installation was found.
func (s Settings) SiteDir() string {
	if s.BinDir == "" {
		return ""
	}
	return filepath.Join(filepath.Dir(s.BinDir), "etc")
}

func (env environment) configDir() string {
	if dir := env["XDG_CONFIG_HOME"]; filepath.IsAbs(dir) {
		return dir
	}
	if home := env["HOME"]; home != "" {
		return filepath.Join(home, ".config")
	}
	return ""
}

// findBinDir finds the installation: the one that holds this executable, or else the one on PATH.
func findBinDir() string {
	var candidates []string
	if self, err := os.Executable(); err == nil {
		candidates = []string{filepath.Join(filepath.Dir(self), "mcarun"), filepath.Join(filepath.Dir(self), "mcainfo")}
	}
	for _, command := range append(candidates, "mcainfo") {
		if path, err := exec.LookPath(command); err == nil {
			path, err = filepath.EvalSymlinks(path)
			if err == nil {
				return filepath.Dir(path)
			}
		}
	}
	return ""
}
