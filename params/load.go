package params

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gomca/gomca/internal/textfile"
)

// The parameters that steer this package.
var (
	paramFiles = List("mca_base_param_files", nil,
		"Files to read instead of the user's and the site's mca-params.conf, and of Open MPI's; the leftmost wins, and \"none\" reads none. The override file is always read.",
		Level(2), Synonym("mca_param_files"))
	tuneFiles = List("mca_base_envar_file_prefix", nil,
		"Tune files to read after those given with --tune; the leftmost wins.", Level(3))
	strict = Bool("mca_base_strict", false,
		"Make an unknown parameter name an error rather than a warning.", Level(2))
	quietOverride = Bool("mca_base_suppress_override_warning", false,
		"Do not warn when the site's override file overrules a setting.", Level(2))
	envList = String("mca_base_env_list", "",
		"Environment variables for the ranks, as with -x: NAME=value;OTHER.", Level(3))
	envListDelimiter = String("mca_base_env_list_delimiter", ";",
		"The separator in mca_base_env_list.", Level(3))
)

// BaseSpecs describes, by full name, the parameters that steer [Load] and [Settings.Check].
func BaseSpecs() []Spec {
	return Specs(paramFiles, tuneFiles, strict, quietOverride, envList, envListDelimiter)
}

const (
	fileName         = "mca-params.conf"
	overrideFileName = "mca-params-override.conf"
)

// Sources is what a command adds to the sources that [Load] finds by itself. All are optional.
type Sources struct {
	CommandLine []Setting // name and value of each --mca
	Tune        []string  // the operand of each --tune: a comma-separated list of files
	Environ     []string  // nil means os.Environ()
	BinDir      string    // gomca's commands; the site's files are in ../etc. "" means to search
}

// Load reads every source. Under a launcher it starts from the launcher's settings
// (see [Settings.Environ]) and reads no file again. It checks syntax; [Settings.Check] checks values.
func Load(src Sources) (Settings, error) {
	if src.Environ == nil {
		src.Environ = os.Environ()
	}
	l := loader{env: parseEnviron(src.Environ)}
	var err error
	l.parent, l.launched, err = l.env.inherited()
	if err != nil {
		return Settings{}, err
	}
	flags, err := commandLine(src.CommandLine)
	if err != nil {
		return Settings{}, err
	}
	switch {
	case l.launched:
		l.BinDir = l.parent.BinDir
	case src.BinDir != "":
		l.BinDir = src.BinDir
	default:
		l.BinDir = findBinDir()
	}

	l.loadOverride()
	l.Entries = slices.Concat(l.Entries, flags, l.env.settings(l.parent))
	l.loadTune(src.Tune)
	l.loadFiles()
	l.translate()
	l.finish()
	return l.Settings, errors.Join(l.faults...)
}

// loader builds Settings a layer at a time, strongest first, so that a layer can steer those below.
type loader struct {
	Settings
	env      environment
	parent   Settings
	launched bool
	faults   []error
}

func (l *loader) loadOverride() {
	if l.launched {
		l.inherit(SourceOverride)
	} else if l.BinDir != "" {
		l.readUnnamed(l.siteFile(overrideFileName), SourceOverride)
		l.readOpenMPI(l.siteFile("openmpi-"+overrideFileName), SourceOverride)
	}
}

func (l *loader) loadTune(operands []string) {
	paths := split(strings.Join(operands, ","), ",")
	if l.isNew(tuneFiles) {
		paths = append(paths, tuneFiles.Get(l.Scope(""))...)
	}
	for _, path := range paths {
		if !l.read(path, SourceTune) {
			l.faults = append(l.faults, fmt.Errorf("tune file %s does not exist", path))
		}
	}
	l.inherit(SourceTune)
}

func (l *loader) loadFiles() {
	values := l.Scope("")
	switch {
	case l.isNew(paramFiles):
		// Open MPI has separated these by colons as well as by commas.
		for _, path := range split(strings.Join(paramFiles.Get(values), ":"), ":") {
			if fold(path) != "none" && !l.read(path, SourceFile) {
				l.note("%s, named by mca_base_param_files (%s), does not exist", path, paramFiles.Origin(values))
			}
		}
	case l.launched:
		l.inherit(SourceFile)
	default:
		if dir := l.env.configDir(); dir != "" {
			l.readUnnamed(filepath.Join(dir, "gomca", fileName), SourceFile)
		}
		if l.BinDir != "" {
			l.readUnnamed(l.siteFile(fileName), SourceFile)
		}
		for _, path := range l.openMPIFiles() {
			l.readOpenMPI(path, SourceFile)
		}
	}
}

// readUnnamed reads a file that the user has not named, and so would not think to feed.
func (l *loader) readUnnamed(path string, source Source) {
	if err := textfile.CheckOrdinary(path); err != nil {
		l.faults = append(l.faults, err)
		return
	}
	l.read(path, source)
}

func (l *loader) finish() {
	values := l.Scope("")
	l.noteTooLate(paramFiles, SourceFile)
	l.noteTooLate(tuneFiles, SourceTune, SourceFile)
	if l.isNew(envList) {
		fromFiles := l.Exports // weaker than the list
		l.Exports = nil
		for _, operand := range split(envList.Get(values), cmp.Or(envListDelimiter.Get(values), ";")) {
			l.export(operand, envList.Origin(values))
		}
		l.Exports = append(l.Exports, fromFiles...)
	}
	if size := len(l.encode()); size > maxEncoded {
		l.faults = append(l.faults, fmt.Errorf("the settings take %d KiB, and at most %d KiB can be handed to a rank; set fewer or shorter values",
			size>>10, maxEncoded>>10))
	}
}

func (l *loader) noteTooLate(d Decl, sources ...Source) {
	if e, ok := l.Scope("").lookup(d.Spec()); ok && l.isNew(d) && slices.Contains(sources, e.Origin.Source) {
		l.note("%s is ignored: this file is read too late to choose others", e)
	}
}

// isNew reports whether the parameter is set, and not by an assignment that the launcher acted on.
func (l *loader) isNew(d Decl) bool {
	e, ok := l.Scope("").lookup(d.Spec())
	return ok && !slices.Contains(l.parent.Entries, e)
}

// inherit takes over the launcher's files of one kind.
func (l *loader) inherit(source Source) {
	l.Entries = append(l.Entries, l.parent.from(source)...)
	for _, f := range l.parent.Files {
		if f.Source == source {
			l.Files = append(l.Files, f)
		}
	}
}

// isOutOfReach reports that a directory above path is another user's, as HOME is
// after su or in a container, so that nobody can have meant the file for this one.
func isOutOfReach(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrPermission)
}

// read adds a file's settings below those read so far, and reports whether the file exists.
func (l *loader) read(path string, source Source) bool {
	path, err := parsePath(path)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	var content fileContent
	if err == nil {
		content, err = readFile(Origin{Source: source, File: path})
	}
	found := !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) && (source != SourceFile || !isOutOfReach(path))
	l.Files = append(l.Files, File{Path: path, Source: source, Found: found})
	if found && err != nil {
		l.faults = append(l.faults, err)
	}
	for _, e := range slices.Backward(content.settings) { // the last line wins
		l.Entries = append(l.Entries, e)
	}
	for _, x := range slices.Backward(content.exports) {
		l.export(x.operand, x.origin)
	}
	return found
}

func (l *loader) export(operand string, origin Origin) {
	exports := l.env.export(operand, origin)
	if len(exports) == 0 {
		l.note("cannot export %s (%s): no such variable is set", operand, origin)
	}
	l.Exports = append(l.Exports, exports...)
}

func (l *loader) note(format string, args ...any) {
	l.Notes = append(l.Notes, fmt.Sprintf(format, args...))
}

func (l *loader) siteFile(name string) string { return filepath.Join(l.SiteDir(), name) }
