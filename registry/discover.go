package registry

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/params"
)

// pluginName has no dot, which passes over Open MPI's mca_*.so.
var pluginName = regexp.MustCompile(`^mca_([A-Za-z0-9]+)_([A-Za-z0-9_-]+)$`)

// searchPath returns the directories to search, as absolute paths.
func searchPath(settings params.Settings) (dirs []string) {
	given := componentPath.Get(settings.Scope(""))
	if !componentPath.IsSet(settings.Scope("")) {
		given = []string{userDefault, systemDefault}
	}
	for _, dir := range given {
		switch dir {
		case userDefault:
			dir = userPluginDir()
		case systemDefault:
			dir = settings.BinDir
		}
		absolute, err := filepath.Abs(dir)
		if dir != "" && err == nil && !slices.Contains(dirs, absolute) {
			dirs = append(dirs, absolute)
		}
	}
	return dirs
}

func userPluginDir() string {
	if data := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(data) {
		return filepath.Join(data, "gomca", "plugins")
	}
	if home := os.Getenv("HOME"); filepath.IsAbs(home) {
		return filepath.Join(home, ".local", "share", "gomca", "plugins")
	}
	return ""
}

// discover finds the plugins in the catalog's directories, and starts none.
func (cat *Catalog) discover() {
	for _, dir := range cat.Path {
		entries, _ := os.ReadDir(dir) // a directory that is not there holds no plugin
		for _, entry := range entries {
			name := pluginName.FindStringSubmatch(entry.Name())
			if name != nil && !entry.IsDir() {
				cat.addPlugin(name[1], name[2], filepath.Join(dir, entry.Name()))
			}
		}
	}
}

func (cat *Catalog) addPlugin(framework, name, path string) {
	f, err := Lookup(framework)
	if err != nil {
		if unix.Access(path, unix.X_OK) == nil { // any other file may have such a name by chance
			info := mca.Info{Framework: framework, Name: name}
			cat.Unknown = append(cat.Unknown, &Component{Info: info, Path: path, Placement: placeAuto, Err: refusal(path, err)})
		}
		return
	}
	c := cat.entry(f, name)
	if c.Path == "" {
		c.Path = path
	} else {
		c.Shadowed = append(c.Shadowed, path)
	}
}

// vet refuses a file that cannot be run, or that anyone could have replaced. It
// returns what tells this version of the file from any other.
func vet(path string) (identity string, err error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	var stat unix.Stat_t
	for _, name := range []string{filepath.Dir(path), filepath.Dir(target), target} {
		if err := unix.Stat(name, &stat); err != nil {
			return "", fmt.Errorf("%s: %w", name, err)
		}
		if stat.Mode&unix.S_IWOTH != 0 {
			return "", fmt.Errorf("%s is world-writable; run chmod o-w on it, or keep the plugin elsewhere", name)
		}
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return "", errors.New("it is not a regular file")
	}
	if unix.Access(target, unix.X_OK) != nil {
		return "", errors.New("it is not executable; run chmod +x on it, and keep it on a file system without noexec")
	}
	// Not the device, which differs between the hosts that share a file system.
	return fmt.Sprint(stat.Ino, stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()), nil
}
