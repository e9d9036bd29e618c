package bench_test

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// served is a dp serve, and its folder.
type served struct {
	installation
	dir string
}

// crowdedServe times dp serve on a folder of 5,000 pipelines against one of 500.
func crowdedServe(b *testing.B) {
	large, small := serve(b, repository(b, crowdedTeams, 1)), serve(b, repository(b, crowdedTeams/10, 1))
	for _, op := range []struct {
		name, path string
		edited     bool
	}{
		{"explain", "/graph/nodes/team000.load", false},
		{"lineage", "/graph/nodes/team000.reports.weeks1/lineage?column=weekly", false},
		{"whole graph", "/graph", false},
		{"search", "/graph/search?q=weekly", false},
		{"explain after an edit", "/graph/nodes/team000.load", true},
	} {
		b.Run(op.name, func(b *testing.B) {
			in := func(s served) func() time.Duration {
				return func() time.Duration {
					if op.edited {
						must(b, os.WriteFile(filepath.Join(s.dir, "chain.yaml"), []byte(chainManifest(1, time.Now().Nanosecond())), 0o600))
					}
					return s.call(b, http.MethodGet, "/api/v1"+op.path, "", io.Discard)
				}
			}
			compare("dp serve: "+op.name, tenfold, contender{"500", in(small)}, contender{"5,000 pipelines", in(large)})
		})
	}
}

func serve(b *testing.B, dir string) served {
	command := exec.Command(dp, "serve", "-f", dir, "--port", "0")
	stdout, err := command.StdoutPipe()
	must(b, err)
	must(b, command.Start())
	b.Cleanup(func() {
		_ = command.Process.Signal(os.Interrupt)
		_ = command.Wait()
	})
	first, err := bufio.NewReader(stdout).ReadString('\n')
	must(b, err)
	url, token, _ := strings.Cut(strings.Fields(first)[2], "/#token=")
	return served{installation{"DP_URL": url, "DP_TOKEN": token}, dir}
}
