package bench_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"
)

// The last appliedTeams of the crowd come through kubectl.
const smallTeams, crowdedTeams, appliedTeams = 5, 500, 25

// The goals of an operation on one thing, and of one on everything.
const onOne, onAll = 2, crowdedTeams / smallTeams

// crowd is a dp dev with a small workspace and a crowded one.
type crowd struct {
	installation
	dir            string
	stop           func()
	small, crowded *space
}

// BenchmarkCrowd times each operation among 5,000 pipelines and 100,000 past runs, and among a
// hundredth of that. DP_BENCH_DIR names a folder in which to keep them for the next time.
func BenchmarkCrowd(b *testing.B) {
	c := &crowd{dir: os.Getenv("DP_BENCH_DIR")}
	if c.dir == "" {
		c.dir = newFolder(b)
	}
	_, absent := os.Stat(filepath.Join(c.dir, "state.json"))
	c.installation, c.stop = startIn(b, c.dir)
	if absent != nil {
		c.fill(b)
	} else {
		c.small, c.crowded = c.enter(b, "small"), c.enter(b, "crowded")
	}
	resident := c.residentMb(b)
	for _, op := range operations {
		b.Run(op.name, func(b *testing.B) {
			in := func(s *space) func() time.Duration { return func() time.Duration { return op.do(b, s) } }
			compare(op.name, op.goal, contender{"the small workspace", in(c.small)}, contender{"crowded", in(c.crowded)})
		})
	}
	record(row{name: "resident memory after all operations", ours: c.residentMb(b), baseline: resident, unit: "MiB", against: "before them"})
	b.Run("files", crowdedFiles)
	b.Run("nodes", crowdedPipeline)
	b.Run("serve", crowdedServe)
}

// fill makes both workspaces, and compares what can only be measured before and after the crowd has come.
func (c *crowd) fill(b *testing.B) {
	c.sql(b, "postgres", "CREATE DATABASE shop")
	c.sql(b, "shop", shopTables)
	c.small = c.create(b, "small")
	few := c.small.release(b, 0, smallTeams)
	c.addHistory(b, c.small, smallTeams)
	restarted, resident := c.restart(b, c.small), c.residentMb(b)

	c.crowded = c.create(b, "crowded")
	c.crowded.release(b, 0, smallTeams)
	c.copyTeams(b, c.crowded, crowdedTeams-appliedTeams)
	c.crowded.catchUp(b)
	c.addHistory(b, c.crowded, crowdedTeams)
	releaseEdit(b, c.crowded)
	many := c.crowded.release(b, crowdedTeams-appliedTeams, crowdedTeams)

	const alone = "the small workspace alone"
	record(row{"applying and releasing, for each team", many.Seconds() / appliedTeams, few.Seconds() / smallTeams, "s", alone, onOne})
	record(row{"a restart, until a release is made", c.restart(b, c.crowded).Seconds(), restarted.Seconds(), "s", alone, onAll})
	record(row{"resident memory after the restart", c.residentMb(b), resident, "MiB", alone, onAll})
}

func (c *crowd) create(b *testing.B, name string) *space {
	c.kubectl(b, "", "create", "namespace", name)
	c.kubectl(b, "", "-n", name, "create", "secret", "generic", "shop", "--from-literal", "uri="+c.database(b, "shop"))
	lake := filepath.Join(c.dir, "files", name, "lake")
	must(b, os.MkdirAll(lake, 0o700))
	must(b, os.WriteFile(filepath.Join(lake, "orders.csv"), []byte("id,total\n1,10\n2,20\n"), 0o600))
	c.kubectl(b, shopDatasource+"\n"+sharedManifests, "-n", name, "create", "-f", "-")
	return c.enter(b, name)
}

// release applies some teams' manifests with four kubectls, and waits until all are released.
func (s *space) release(b *testing.B, from, to int) time.Duration {
	started := time.Now()
	var shares [4]strings.Builder
	for n := from; n < to; n++ {
		shares[n%len(shares)].WriteString(team(n) + "\n" + strings.ReplaceAll(clusterManifests, "TEAM", teamName(n)))
	}
	var appliers errgroup.Group
	for n := range shares {
		apply := s.command(b, "kubectl", "create", "--validate=false", "-f", "-")
		apply.Stdin = strings.NewReader(shares[n].String())
		appliers.Go(func() error {
			if printed, err := apply.CombinedOutput(); err != nil {
				return fmt.Errorf("%w: %s", err, printed[max(0, len(printed)-2000):])
			}
			return nil
		})
	}
	must(b, appliers.Wait())
	for _, family := range []string{"dashboards", "pipelines"} {
		until(func() bool { return len(s.ask(b, "GET /"+family+"?state=DRAFT&limit=1", "").Items) == 0 })
	}
	return time.Since(started)
}

func until(done func() bool) {
	for !done() {
		time.Sleep(200 * time.Millisecond)
	}
}

func (c *crowd) addHistory(b *testing.B, s *space, teams int) {
	s.ask(b, "POST /pipelines/team000.load/run", "{}")
	s.kubectl(b, manifestOf("Pipeline", "team000.edited", strings.Trim(editedBody(), "{}")), "-n", s.name, "apply", "-f", "-")
	tool("pipelines_get", `{"id": "team000/lookup"}`)(b, s)
	run := s.ask(b, "POST /pipelines/team000.lookup/run", "{}").Execution.ID
	c.sql(b, "postgres", multiplyRuns, run, teams*pastRunsOfATeam, teams)
	c.sql(b, "postgres", multiplyKeys, run, teams*keysOfATeam)
	c.sql(b, "postgres", "VACUUM ANALYZE")
}

// restart stops dp dev, and times its start until the manager has caught up with a workspace.
func (c *crowd) restart(b *testing.B, s *space) time.Duration {
	c.stop()
	started := time.Now()
	again, stop := startIn(b, c.dir)
	c.installation, c.stop = again, stop
	s.catchUp(b)
	return time.Since(started)
}

// catchUp waits until the manager has made a new release. kubectl wait would not do: it may read from
// a cache of kube-apiserver's that is still behind, and then says that the object is not there.
func (s *space) catchUp(b *testing.B) {
	name, _ := s.applyNew(b)
	until(func() bool { return s.ask(b, "GET /pipelines/"+name, "").State == "RELEASED" })
}

// enter signs in to a workspace, and makes keys for it.
func (c *crowd) enter(b *testing.B, name string) *space {
	s := &space{installation: maps.Clone(c.installation), name: name}
	token, err := s.command(b, dp, "login").Output()
	must(b, err)
	s.installation["DP_TOKEN"] = strings.TrimSpace(string(token))
	withKey := func(url, request string) installation {
		made := s.ask(b, "POST /auth/api-keys", fmt.Sprintf(`{"name": "bench-%d", %s}`, time.Now().UnixNano(), request))
		return installation{"DP_URL": url, "DP_TOKEN": made.Key}
	}
	s.agent = withKey(c.installation["DP_URL"], `"kind": "mcp", "role": "author"`)
	s.caller = withKey(c.installation["DP_ENDPOINTS_URL"], `"kind": "endpoint", "paths": ["/team000"]`)
	return s
}

// devState is what a dp dev keeps in state.json.
type devState struct {
	PostgresPassword string
	Ports            map[string]int
}

func (c *crowd) state(b *testing.B) (state devState) {
	text, err := os.ReadFile(filepath.Join(c.dir, "state.json"))
	must(b, err)
	must(b, json.Unmarshal(text, &state))
	return state
}

// database is the URL of one in the record's own server, so that the folder holds all that there is.
func (c *crowd) database(b *testing.B, name string) string {
	state := c.state(b)
	return fmt.Sprintf("postgres://datapipelines:%s@127.0.0.1:%d/%s?sslmode=disable", state.PostgresPassword, state.Ports["postgres"], name)
}

// sql runs a statement, and gives how many rows it selected or changed.
func (c *crowd) sql(b *testing.B, database, statement string, args ...any) int {
	connection, err := pgx.Connect(b.Context(), c.database(b, database))
	must(b, err)
	defer connection.Close(b.Context())
	done, err := connection.Exec(b.Context(), statement, args...)
	must(b, err)
	return int(done.RowsAffected())
}

// space is a workspace, as its administrator, an agent and an Endpoint's caller reach it.
type space struct {
	installation
	name          string
	agent, caller installation
}

// command is kubectl or dp, in the workspace.
func (s *space) command(b *testing.B, program string, args ...string) *exec.Cmd {
	return exec.CommandContext(b.Context(), program, append(args, "--kubeconfig", s.installation["KUBECONFIG"], "-n", s.name)...)
}

// answer has the fields that are read of any of the API's.
type answer struct {
	took                   time.Duration
	Items                  []struct{}
	Key, Hash, State, Name string
	Version                int
	Execution              struct{ ID string }
}

// ask calls a route, such as GET /pipelines.
func (s *space) ask(b *testing.B, route, body string) answer {
	var text strings.Builder
	method, path, _ := strings.Cut(route, " ")
	var read struct{ Data answer }
	read.Data.took = s.call(b, method, "/api/v1"+path, body, &text)
	must(b, json.Unmarshal([]byte(text.String()), &read))
	return read.Data
}
