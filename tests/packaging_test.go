package tests

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/mca"
)

var (
	packaging = flag.Bool("packaging", false, "install gomca in each documented way, which takes minutes")
	distDir   = flag.String("dist", "", "with -packaging, test the files that make dist has put in this `directory`")
)

var commandNames = []string{"mcabench", "mcacc", "mcainfo", "mcaplugin", "mcarun"}

// maxInstallation is half of what release 0.1.0 took, in bytes.
const maxInstallation = 355_000_000 / 2

func needPackaging(t *testing.T) {
	if !*packaging {
		t.Skip("run with -packaging")
	}
	t.Parallel()
}

func needPrograms(t *testing.T, names ...string) {
	t.Helper()
	for _, name := range names {
		_, err := exec.LookPath(name)
		if err != nil {
			jobtest.Skip(t, "%v", err)
		}
	}
}

func command(t *testing.T, dir string, env []string, argv ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", argv, err, out)
	}
	return strings.TrimSpace(string(out))
}

// filesLike ends the test if the pattern matches nothing.
func filesLike(t *testing.T, dir, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, pattern))
	if len(paths) == 0 {
		t.Fatalf("%s has no %s: %v", dir, pattern, err)
	}
	return paths
}

func wantTexts(t *testing.T, out string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(out, text) {
			t.Errorf("want %q in:\n%.4000s", text, out)
		}
	}
}

// installation is gomca as a user has it, outside the checkout.
type installation struct {
	prefix string
	bin    string // what is on the user's PATH
}

// run runs a script in an empty directory. $PREFIX is the installation, and $DATA has programs in C and Fortran.
func (in installation) run(t *testing.T, script string, args ...string) jobtest.Result {
	t.Helper()
	return jobtest.Job{
		Argv: append([]string{"bash", "-ec", script, "bash"}, args...),
		Env: []string{
			"PATH=" + in.bin + ":" + os.Getenv("PATH"), "PREFIX=" + in.prefix,
			"DATA=" + filepath.Join(jobtest.Root(), "abi/libmpi/testdata"),
		},
		Dir:     t.TempDir(),
		Timeout: 5 * time.Minute,
	}.Run(t)
}

// output is that of a script that must succeed quietly.
func (in installation) output(t *testing.T, script string, args ...string) string {
	t.Helper()
	return in.run(t, script, args...).Succeeded(t)
}

func (in installation) runsAJob(t *testing.T) {
	result := in.run(t, `mcarun -n 2 --mca mca_base_report 1 "$1"`, jobtest.Build(t, "examples/hello"))
	wantTexts(t, reportLine(t, result, "btl/sm"), filepath.Join(in.prefix, "bin/mca_btl_sm"))
	for _, name := range commandNames {
		wantTexts(t, in.output(t, name+" --help"), "Usage: "+name)
		wantTexts(t, in.output(t, name+" --version"), mca.Version)
	}
}

// TestPackagingOfTheDistribution makes the distribution once, since that takes minutes.
func TestPackagingOfTheDistribution(t *testing.T) {
	needPackaging(t)
	dist := *distDir
	if dist == "" {
		dist = filepath.Join(t.TempDir(), "a dist") // make install thus gets a prefix that needs quoting
		command(t, jobtest.Root(), nil, "make", "-j2", "dist", "DIST="+dist)
	}
	prefix := filepath.Join(t.TempDir(), "moved here")
	command(t, dist, nil, "mkdir", prefix)
	command(t, prefix, nil, "tar", "-xf", filesLike(t, dist, "gomca-"+mca.Version+"-*.tar.gz")[0], "--strip-components=1")
	unpacked := installation{prefix, filepath.Join(prefix, "bin")}

	t.Run("tarball", unpacked.runsAJob)
	t.Run("size", unpacked.isSmall)
	t.Run("plugins", unpacked.hasEveryPlugin)
	t.Run("new plugin", unpacked.startsAPluginOffline)
	t.Run("man", unpacked.hasManPages)
	t.Run("completion", unpacked.completes)
	t.Run("module", func(t *testing.T) { unpacked.loadsAsAModule(t, filepath.Join(prefix, "share/modulefiles")) })
	t.Run("glibc symbols", unpacked.needsOnlyOldGlibc)
	t.Run("glibc jobs", unpacked.runsOnOldGlibc)
	t.Run("deb", func(t *testing.T) { checkDeb(t, filesLike(t, dist, "gomca_"+mca.Version+"_*.deb")[0]) })
	t.Run("rpm", func(t *testing.T) { checkRPM(t, filesLike(t, dist, "gomca-"+mca.Version+"-*.rpm")[0], unpacked) })
}

func (in installation) isSmall(t *testing.T) {
	size, err := strconv.Atoi(strings.Fields(in.output(t, `du -s -B1 "$PREFIX"`))[0])
	if err != nil || size > maxInstallation {
		t.Errorf("the installation takes %d bytes, and may take %d: %v", size, maxInstallation, err)
	}
	t.Logf("the installation takes %d MB", size/1e6)
}

// Each link starts the right plugin, and one of each executable carries a job.
func (in installation) hasEveryPlugin(t *testing.T) {
	listed := in.output(t, "mcainfo --json")
	for _, source := range filesLike(t, jobtest.Root(), "plugins/mca_*") {
		wantTexts(t, listed, `"executable": "`+filepath.Join(in.bin, filepath.Base(source))+`"`)
	}
	if strings.Contains(listed, `"error"`) {
		t.Errorf("a plugin failed:\n%s", listed)
	}
	result := in.run(t, `UCX_TLS=self,sm mcarun -n 2 --mca mca_base_report 1 --mca pml ucx "$1"`, jobtest.Build(t, "examples/hello"))
	wantTexts(t, reportLine(t, result, "pml/ucx"), "relay", filepath.Join(in.bin, "mca_pml_ucx"))
}

func (in installation) startsAPluginOffline(t *testing.T) {
	wantTexts(t, in.output(t, `export GOMODCACHE=$PWD/modules GOPROXY=off GOFLAGS=-modcacherw
		mcaplugin new btl mine mine; cd mine; go list -deps -test`), "google.golang.org/grpc", module+"mca/btl/btltest")
}

func (in installation) hasManPages(t *testing.T) {
	needPrograms(t, "man", "groff")
	const render = `LC_ALL=C.UTF-8 MANWIDTH=80 man --warnings -l "$1"`
	for _, path := range slices.Concat(filesLike(t, in.prefix, "share/man/man[17]/*"), filesLike(t, in.prefix, "lib/gomca/share/man/man1/*")) {
		result := in.run(t, render, path)
		if result.Status != 0 || result.Stderr != "" || !strings.Contains(result.Stdout, "\nDESCRIPTION\n") {
			t.Errorf("%s: %v", path, result)
		}
	}
	for _, name := range commandNames {
		flags := find(`(?m)^ +(?:-\w, )?(--[\w+-]+)`, in.output(t, name+" --help"))
		if len(flags) == 0 {
			t.Errorf("%s --help shows no flag", name)
		}
		wantTexts(t, in.output(t, `LC_ALL=C MANWIDTH=500 man -M "$PREFIX/share/man" `+name), flags...)
	}
}

// mcainfo's tests type into real shells. This one checks that the shells find the scripts where they look.
func (in installation) completes(t *testing.T) {
	needPrograms(t, "zsh")
	const bash = `PATH=$PREFIX/lib/gomca/bin:$PATH; source "$PREFIX/$1/bash-completion/completions/$2"; complete -p "$2"`
	for _, name := range commandNames {
		wantTexts(t, in.output(t, bash, "share", name), "-F _gomca_complete")
	}
	wantTexts(t, in.output(t, bash, "lib/gomca/share", "mpicc"), "-F _gomca_complete")
	const zsh = `fpath=("$PREFIX/share/zsh/site-functions" $fpath); autoload compinit; compinit -u -D; print -l ${(k)_comps[(R)_gomca]}`
	completed := jobtest.SortedLines(in.output(t, `zsh -fc "$1"`, zsh))
	if !slices.Equal(completed, commandNames) {
		t.Errorf("zsh completes %q", completed)
	}
}

func (in installation) loadsAsAModule(t *testing.T, modulePath string) {
	const start = "/usr/share/modules/init/bash"
	_, err := os.Stat(start)
	if err != nil {
		jobtest.Skip(t, "needs environment-modules: %v", err)
	}
	needPrograms(t, "man", "pkg-config")
	out := in.output(t, `PATH=${PATH#*:}; unset MANPATH; set +e; source "$1"; module use "$2"; before=$PATH
		module load gomca; set -e
		type -P mcarun mpirun; man -w mcarun mpirun; pkg-config --modversion gomca
		[[ $MANPATH == *: || $MANPATH == *::* ]]
		mpicc "$DATA/hello.c" -o hello; mpirun -n 2 ./hello
		module unload gomca; test "$PATH" = "$before"`, start, modulePath)
	wantTexts(t, out, in.prefix+"/bin/mcarun\n", in.prefix+"/lib/gomca/bin/mpirun\n", in.prefix+"/share/man/man1/mcarun.1\n", mca.Version+"\n", "gomca: 1\n")
}

// checkDeb installs the package into a root of its own, which has no libc6.
func checkDeb(t *testing.T, deb string) {
	needPrograms(t, "dpkg")
	root := t.TempDir()
	command(t, root, nil, "mkdir", "-p", "var/lib/dpkg")
	dpkg := func(args ...string) string {
		options := []string{"dpkg", "--root=" + root, "--log=" + os.DevNull, "--force-not-root,bad-path,depends", "--path-include=*"}
		return command(t, root, nil, append(options, args...)...)
	}
	dpkg("--install", deb)
	wantTexts(t, dpkg("--status", "gomca"), "Status: install ok installed", "Depends: libc6 (>= "+oldGlibc+")")
	checkShadowsNothing(t, strings.Split(dpkg("--listfiles", "gomca"), "\n"))

	in := installation{filepath.Join(root, "opt/gomca"), filepath.Join(root, "usr/bin")}
	in.runsAJob(t)
	wantTexts(t, in.output(t, `mcacc "$DATA/hello.c" -o hello; mcarun -n 2 ./hello`), "gomca: 1\n")
	wantTexts(t, in.output(t, `PKG_CONFIG_PATH=$1/usr/share/pkgconfig pkg-config --cflags --libs gomca`, root),
		"-I/opt/gomca/include/gomca ", "-L/opt/gomca/lib/gomca ")
	in.loadsAsAModule(t, filepath.Join(root, "usr/share/modules/modulefiles"))
	if broken := command(t, root, nil, "find", ".", "-xtype", "l"); broken != "" {
		t.Errorf("these links lead nowhere:\n%s", broken)
	}

	dpkg("--purge", "gomca")
	if left := command(t, root, nil, "find", ".", "-path", "./var", "-prune", "-o", "!", "-type", "d", "-print"); left != "" {
		t.Errorf("removing the package left:\n%s", left)
	}
}

// checkRPM holds the package's files to those of the tarball.
func checkRPM(t *testing.T, path string, tarball installation) {
	needPrograms(t, "rpm")
	database := t.TempDir()
	rpm := func(args ...string) string {
		return command(t, database, nil, slices.Concat([]string{"rpm", "--dbpath", database}, args, []string{path})...)
	}
	wantTexts(t, rpm("--checksig"), "digests OK")
	wantTexts(t, rpm("-qp", "--requires"), "glibc >= "+oldGlibc)
	checkShadowsNothing(t, strings.Split(rpm("-qp", "--list"), "\n"))

	packed := strings.Split(rpm("-qp", "--queryformat", `[%{FILEMODES:perms} %{FILEUSERNAME} %{FILENAMES} %{FILEDIGESTS}%{FILELINKTOS}\n]`), "\n")
	files := tarball.output(t, `cd "$PREFIX"; find . -type f -printf '%M root /opt/gomca/%P ' -exec sh -c 'sha256sum <"$0" | cut -c-64' {} \;`)
	for file := range strings.Lines(files) {
		if !slices.Contains(packed, strings.TrimSpace(file)) {
			t.Errorf("the package lacks %s", file)
		}
	}
	wantTexts(t, strings.Join(packed, "\n"), " /opt/gomca/bin/mca_btl_sm mca-plugins\n", " /usr/bin/mcarun ../../opt/gomca/bin/mcarun\n")
}

// checkShadowsNothing allows a package only its own directory, and elsewhere only its own names.
func checkShadowsNothing(t *testing.T, paths []string) {
	t.Helper()
	for _, path := range paths {
		isParent := slices.ContainsFunc(paths, func(other string) bool { return strings.HasPrefix(other, path+"/") })
		isOurs := matches(`/\.|/opt/gomca/.*|/usr/.*/(mca[a-z]+(\.1)?|_?gomca.*)`, path)
		if !isParent && !isOurs {
			t.Errorf("the package has %s, which another MPI may have", path)
		}
	}
	if !slices.Contains(paths, "/usr/bin/mcarun") {
		t.Errorf("the package lacks /usr/bin/mcarun: %q", paths)
	}
}

// Git is told to find the module's URL in a repository of the checkout's files, and the
// other modules come from the module cache, so the test needs no network.
func TestPackagingByGoInstall(t *testing.T) {
	needPackaging(t)
	needPrograms(t, "git")
	root, repository, prefix := jobtest.Root(), t.TempDir(), t.TempDir()
	version := "v" + mca.Version
	command(t, repository, nil, "git", "init", "--bare")
	git := []string{
		"GIT_DIR=" + repository, "GIT_WORK_TREE=" + root, "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_AUTHOR_NAME=test", "GIT_COMMITTER_NAME=test", "EMAIL=test@localhost",
	}
	command(t, root, git, "sh", "-ec", "git add --all; git commit -q -m Release; git tag "+version)

	in := installation{prefix, filepath.Join(prefix, "bin")}
	env := []string{
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + strings.TrimSuffix(module, "/"),
		"GOPROXY=file://" + command(t, root, nil, "go", "env", "GOMODCACHE") + "/cache/download",
		"GOPRIVATE=" + module, "GOSUMDB=off", "GOMODCACHE=" + t.TempDir(), "GOFLAGS=-modcacherw -ldflags=-w", "GOBIN=" + in.bin, "CGO_ENABLED=0",
	}
	command(t, prefix, env, "go", "install", module+"cmd/...@"+version, module+"plugins/...@"+version)
	in.runsAJob(t)
}
