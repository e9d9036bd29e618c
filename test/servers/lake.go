package servers

import (
	"crypto/rand"
	_ "embed"
	"net/url"
	"os/exec"
	"strings"
	"testing"
)

// Bucket is the URL of an empty prefix of the test bucket.
func Bucket(t testing.TB) string {
	t.Helper()
	address, err := url.Parse(Setting(t, "S3"))
	if err != nil {
		t.Fatal(err)
	}
	address.Path = "/" + strings.ToLower(rand.Text()[:12])
	return address.String()
}

//go:embed lake.py
var prelude string

// Python runs code with pyarrow and pyiceberg on a lake, which is a bucket's URL or a folder, and
// returns the lines that it prints. lake.py has what the code can call.
func Python(t testing.TB, lake, code string) []string {
	t.Helper()
	var stderr strings.Builder
	python := exec.CommandContext(t.Context(), Setting(t, "PYTHON"), "-", lake)
	python.Env = []string{"AWS_EC2_METADATA_DISABLED=true", "HOME=" + t.TempDir(), "PYTHONUTF8=1"}
	python.Stdin, python.Stderr = strings.NewReader(prelude+code), &stderr
	printed, err := python.Output()
	if err != nil {
		t.Fatalf("python: %v: %s", err, stderr.String())
	}
	return strings.FieldsFunc(string(printed), func(r rune) bool { return r == '\n' })
}
