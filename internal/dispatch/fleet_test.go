package dispatch

import (
	"context"
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/executor"
	"github.com/datapipelines-dev/datapipelines/internal/pki"
)

func TestAPodThatLetACallTimeOutGetsNoRunUntilItAnswers(t *testing.T) {
	g := NewWithT(t)
	authority, err := pki.NewAuthority("test")
	g.Expect(err).NotTo(HaveOccurred())
	certificate, err := authority.Renewing(pki.Subject{Hosts: []string{"executor"}})()
	g.Expect(err).NotTo(HaveOccurred())
	asleep, wake := context.WithCancel(t.Context())
	pod := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		<-asleep.Done()
		_, _ = w.Write([]byte("ticket"))
	}))
	pod.TLS = &tls.Config{Certificates: []tls.Certificate{*certificate}, MinVersion: tls.VersionTLS13}
	pod.StartTLS()
	t.Cleanup(pod.Close)
	l := &link{Client: executor.NewDialer(authority).Client(pod.Listener.Addr().String(), "executor")}
	reserve := func(ctx context.Context) (string, error) { return l.reserve(ctx, &executor.Assignment{}, 0) }

	brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	g.Expect(reserve(brief)).Error().To(MatchError(context.DeadlineExceeded))
	g.Consistently(l.shunned.Load).Should(BeTrue())
	g.Expect(reserve(t.Context())).Error().To(MatchError("it does not answer"))
	wake()
	g.Eventually(reserve, time.Minute).WithContext(t.Context()).Should(Equal("ticket"))
}
