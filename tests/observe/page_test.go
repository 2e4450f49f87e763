package observe

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/cluster"
)

var browser = flag.Bool("browser", false, "open the profile's page in Chromium")

// driver works the page that is in its frame as a reader would, and writes down what it sees.
const driver = `<!DOCTYPE html><iframe src="p.html" width="1200" height="2000"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document, one = (s) => page.querySelector(s), all = (s) => [...page.querySelectorAll(s)];
  const canvas = one("canvas"), box = canvas.getBoundingClientRect(), ranks = all(".rank").length;
  const painted = (from, to) => canvas.getContext("2d").getImageData((to + 0.5) * canvas.width / ranks, (from + 0.5) * canvas.height / ranks, 1, 1).data[3] > 0;
  canvas.dispatchEvent(new PointerEvent("pointermove", { clientX: box.left + 2.5 * box.width / ranks, clientY: box.top + 1.5 * box.height / ranks }));
  one("button[value=messages]").click();
  document.querySelector("pre").textContent = JSON.stringify({
    Ranks: ranks, Forward: painted(1, 2), Backward: painted(2, 1), Cell: one("#cell").textContent, Most: one("#most").textContent,
    Sites: one("#sites").textContent, Images: all("img").length, Loaded: frames[0].performance.getEntriesByType("resource").length,
    Overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
  });
};
</script>`

func TestThePageWorksInABrowser(t *testing.T) {
	if !*browser {
		t.Skip("needs -browser: make browser")
	}
	if _, err := exec.LookPath("chromium"); err != nil {
		jobtest.Skip(t, "%v", err)
	}
	offline := cluster.New(t, 1).Hosts[0]
	for _, ranks := range []int{4, 40} { // drawn as rows, and as columns
		job := scene(t, "held", ranks, "--profile", "p.html")
		job.Run(t).Succeeded(t)
		path := filepath.Join(job.Dir, "driver.html")
		must(t, os.WriteFile(path, []byte(driver), 0o600))
		open := offline.Job("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--allow-file-access-from-files",
			"--enable-logging=stderr", "--user-data-dir=/run/chromium", "--dump-dom", "file://"+path)
		open.Timeout, open.Env = 3*time.Minute, []string{"HOME=/run", "TMPDIR=/run"}
		result := open.Run(t)
		seen := regexp.MustCompile(`(?s)<pre>(.+?)</pre>`).FindStringSubmatch(result.Stdout)
		if result.Status != 0 || seen == nil || strings.Contains(result.Stderr, "p.html") { // as the source of a message in the console
			t.Fatal(result)
		}
		got := decode[struct {
			Ranks, Images, Loaded        int
			Forward, Backward, Overflows bool
			Cell, Most, Sites            string
		}](t, seen[1])
		if got.Ranks != ranks || !got.Forward || got.Backward || got.Overflows || got.Images+got.Loaded > 0 ||
			got.Cell != "From rank 1 to rank 2: 977 KiB in 20 messages" || !strings.HasSuffix(got.Most, " messages") ||
			!strings.Contains(got.Sites, "mpi.Send "+site(t, "ring")) || !strings.Contains(got.Sites, "img src=x onerror=alert(1)") {
			t.Errorf("%d ranks: %+v", ranks, got)
		}
	}
}
