// Package bench_test measures the product against baselines taken in the same run. A benchmark adds
// rows with compare or record, and they are printed as one table at the end. Run it with `make bench`.
package bench_test

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"strings"
	"testing"
	"text/tabwriter"
	"time"
)

// rounds is how often each contender runs. Its fastest round counts: whatever else the machine is
// doing can only add time.
const rounds = 3

// row is one line of the table.
type row struct {
	name           string
	ours, baseline float64
	unit           string
	// against names the baseline.
	against string
	// goal is the highest ratio of ours to the baseline that holds, or 0 for none.
	goal float64
}

var table []row

func TestMain(m *testing.M) {
	m.Run()
	if len(table) == 0 {
		return
	}
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "\n\tOURS\tBASELINE\tRATIO\tGOAL\tAGAINST")
	for _, r := range table {
		fmt.Fprintf(w, "%s\t%.3g %s\t%.3g %[3]s\t%.2[5]f\t%s\t%s\n", r.name, r.ours, r.unit, r.baseline, r.ours/r.baseline, r.verdict(), r.against)
	}
	w.Flush()
}

func (r row) verdict() string {
	switch {
	case r.goal == 0:
		return "none"
	case r.ours/r.baseline <= r.goal:
		return fmt.Sprintf("%.2f holds", r.goal)
	default:
		return fmt.Sprintf("%.2f MISSED", r.goal)
	}
}

// record adds a row.
func record(r row) { table = append(table, r) }

// contender does a job once, and returns the time that counts.
type contender struct {
	name string
	run  func() time.Duration
}

// compare runs the baseline and each of ours in turns, and records a row for each of ours.
func compare(job string, goal float64, baseline contender, ours ...contender) {
	all := append([]contender{baseline}, ours...)
	fastest := make([]float64, len(all))
	for i := range fastest {
		fastest[i] = math.Inf(1)
	}
	for range rounds {
		for i, c := range all {
			fastest[i] = min(fastest[i], c.run().Seconds())
		}
	}
	for i, c := range ours {
		record(row{name: job + ", " + c.name, ours: fastest[i+1], baseline: fastest[0], unit: "s", against: baseline.name, goal: goal})
	}
}

// timed returns how long a command took to succeed.
func timed(b *testing.B, command *exec.Cmd) time.Duration {
	b.Helper()
	var complaints strings.Builder
	command.Stderr = &complaints
	started := time.Now()
	if err := command.Run(); err != nil {
		b.Fatalf("%s: %v: %s", command.Path, err, &complaints)
	}
	return time.Since(started)
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
