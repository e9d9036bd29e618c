package runs

import (
	"crypto/tls"
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
	"github.com/datapipelines-dev/datapipelines/internal/executor"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/pki"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/test/harness"
)

func (s *site) pair(namespace, name string) pki.Pair {
	s.t.Helper()
	config, err := harness.Plane.Config("admin", "system:masters")
	s.Expect(err).NotTo(HaveOccurred())
	everywhere, err := client.New(config, client.Options{})
	s.Expect(err).NotTo(HaveOccurred())
	var secret corev1.Secret
	s.Expect(everywhere.Get(s.t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &secret)).To(Succeed())
	return pki.Pair{Cert: secret.Data[corev1.TLSCertKey], Key: secret.Data[corev1.TLSPrivateKeyKey]}
}

func (s *site) authority() *pki.Authority {
	s.t.Helper()
	authority, err := pki.LoadAuthority(s.pair(harness.Plane.Settings.Namespace, "datapipelines-authority"))
	s.Expect(err).NotTo(HaveOccurred())
	return authority
}

// executor returns the address of a pool pod that is up, and the name that its certificate bears.
func (s *site) executor() (address, name string) {
	s.t.Helper()
	run := s.start("test/quick")
	s.succeeds(run)
	return "127.0.0.1:" + s.podOf(run).Annotations[dispatch.AnnotationPort], executor.ServerName(s.Namespace, s.namespace().UID)
}

func (s *site) marking(scratchMb int) *executor.Assignment {
	return &executor.Assignment{
		Datasources: map[string]source.Config{"db": {Dialect: v1alpha1.Postgres, URL: s.db.URL}},
		Plan: &plan.Plan{
			Timeout: time.Minute, Parallel: 1, Datasources: []string{"db"}, Scratch: &plan.Scratch{MemoryMb: scratchMb, SpillMb: 1},
			Steps: []plan.Step{{ID: "mark", Action: plan.Execute, Source: "db", Statement: source.Statement{SQL: "INSERT INTO marks VALUES (1)"}}},
		},
	}
}

func TestAnExecutorAnswersOnlyTheControlPlaneAndOnlyForItsNamespace(t *testing.T) {
	t.Parallel()
	s, other := newSite(t), newSite(t)
	address, name := s.executor()
	_, otherName := other.executor()
	authority := s.authority()

	_, err := executor.NewDialer(authority).Client(address, otherName).Reserve(t.Context(), other.marking(1), 0)
	s.Expect(err).To(MatchError(ContainSubstring("certificate is valid for " + name)))

	callAs := func(pair pki.Pair) error {
		certificate, _ := tls.X509KeyPair(pair.Cert, pair.Key)
		transport := &http.Transport{TLSClientConfig: &tls.Config{
			RootCAs: authority.Roots(), ServerName: name,
			GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &certificate, nil },
		}}
		defer transport.CloseIdleConnections()
		response, err := (&http.Client{Transport: transport}).Get("https://" + address + "/")
		if err != nil {
			return err
		}
		return response.Body.Close()
	}
	issue := func(authority *pki.Authority, subject pki.Subject) pki.Pair {
		pair, err := authority.Issue(subject)
		s.Expect(err).NotTo(HaveOccurred())
		return pair
	}
	stranger, err := pki.NewAuthority("datapipelines")
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(callAs(issue(authority, executor.ControlPlane))).To(Succeed())
	s.Expect(callAs(pki.Pair{})).NotTo(Succeed())
	s.Expect(callAs(other.pair(other.Namespace, "datapipelines-executor"))).NotTo(Succeed())
	s.Expect(callAs(issue(authority, pki.Subject{User: "someone"}))).NotTo(Succeed())
	s.Expect(callAs(issue(stranger, executor.ControlPlane))).NotTo(Succeed())
}

func TestATicketStartsItsRunOnceHoweverOftenItIsFollowed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	address, name := s.executor()
	pod, ctx := executor.NewDialer(s.authority()).Client(address, name), t.Context()
	follow := func(ticket string) (last *v1alpha1.Outcome, err error) {
		err = pod.Follow(ctx, ticket, 0, time.Minute, func(message executor.Message) { last = message.Event.Outcome })
		return last, err
	}

	ticket, err := pod.Reserve(ctx, s.marking(1), 0)
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(s.marks()).To(BeZero())
	for range 3 {
		s.Expect(follow(ticket)).To(HaveField("Phase", v1alpha1.PhaseSucceeded))
	}
	s.Expect(pod.Release(ctx, ticket)).To(Succeed())
	_, err = follow(ticket)
	s.Expect(err).To(MatchError(executor.ErrUnknownTicket))

	ticket, err = pod.Reserve(ctx, s.marking(1), 0)
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(pod.Cancel(ctx, ticket, "no longer wanted")).To(Succeed())
	s.Expect(follow(ticket)).To(HaveField("Error", &v1alpha1.Failure{Code: string(fault.RunAborted), Message: "no longer wanted"}))
	s.Expect(pod.Release(ctx, ticket)).To(Succeed())
	s.Expect(s.marks()).To(Equal(1))
}

func TestAFullPodKeepsRoomForInteractiveRunsAndLetsOthersWait(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	address, name := s.executor()
	pod, ctx := executor.NewDialer(s.authority()).Client(address, name), t.Context()
	var large string
	s.Eventually(func() (err error) {
		large, err = pod.Reserve(ctx, s.marking(1700), 0)
		return err
	}).Should(Succeed())

	small := s.marking(100)
	_, err := pod.Reserve(ctx, small, 0)
	s.Expect(err).To(MatchError(executor.ErrNoRoom))
	small.Interactive = true
	ticket, err := pod.Reserve(ctx, small, 0)
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(pod.Release(ctx, ticket)).To(Succeed())

	small.Interactive = false
	s.Expect(pod.Reserve(ctx, small, time.Millisecond)).Error().To(MatchError(executor.ErrNoRoom))
	time.AfterFunc(100*time.Millisecond, func() { _ = pod.Release(ctx, large) })
	ticket, err = pod.Reserve(ctx, small, time.Minute)
	s.Expect(err).NotTo(HaveOccurred(), "a run that may wait has the room that comes free")
	s.Expect(pod.Release(ctx, ticket)).To(Succeed())
}
