package runs

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/local"
	"github.com/datapipelines-dev/datapipelines/test/harness"
)

// server is a dp process that runs until its test ends.
type server struct {
	*exec.Cmd
	logPath string
}

func startServer(t *testing.T, env []string, args ...string) *server {
	t.Helper()
	g := NewWithT(t)
	s := &server{Cmd: exec.Command(os.Args[0], args...), logPath: filepath.Join(t.TempDir(), "log")}
	log, err := os.Create(s.logPath)
	g.Expect(err).NotTo(HaveOccurred())
	defer log.Close()
	s.Env, s.Stdout, s.Stderr = append(os.Environ(), env...), log, log
	g.Expect(s.Start()).To(Succeed())
	t.Cleanup(s.kill)
	return s
}

func (s *server) log() string {
	text, _ := os.ReadFile(s.logPath)
	return string(text)
}

func (s *server) kill() {
	_ = s.Process.Kill()
	_ = s.Wait()
}

// startRival runs dp manager beside the plane's own, which goes on answering admission.
func startRival(t *testing.T, flags ...string) *server {
	t.Helper()
	g, settings := NewWithT(t), harness.Plane.Settings
	config, err := harness.Plane.Config(settings.ServiceAccounts[0])
	g.Expect(err).NotTo(HaveOccurred())
	kubeconfig, err := local.Kubeconfig(config, settings.Namespace)
	g.Expect(err).NotTo(HaveOccurred())
	path := filepath.Join(t.TempDir(), "kubeconfig")
	g.Expect(os.WriteFile(path, kubeconfig, 0o600)).To(Succeed())
	return startServer(t, []string{"KUBECONFIG=" + path, "DP_RECORD_URL=" + settings.RecordURL}, append([]string{
		"manager", "--executor-image", settings.ExecutorImage, "--service-accounts", settings.ServiceAccounts[0],
		"--webhook-address", freeAddress(t), "--metrics-address=0", "--probe-address=0",
	}, flags...)...)
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	defer listener.Close()
	return listener.Addr().String()
}
