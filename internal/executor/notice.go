package executor

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/engine"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const noticeTimeout = 15 * time.Second

// Notice is a message to a user's webhook. An executor sends it, so that it goes only where the
// workspace's network lets it, and never from inside the control plane's.
type Notice struct {
	// URL is a credential.
	URL  string          `json:"url"`
	Body json.RawMessage `json:"body"`
}

// deliver is the whole of a notice's run.
func (n *Notice) deliver(ctx context.Context, observe func(engine.Event)) v1alpha1.Outcome {
	outcome := v1alpha1.Outcome{Phase: v1alpha1.PhaseSucceeded, StartedAt: new(metav1.NowMicro())}
	observe(engine.Event{Seq: 1, Type: engine.ExecutionStarted, Time: time.Now()})
	if err := n.post(ctx); err != nil {
		outcome.Phase, outcome.Error = v1alpha1.PhaseFailed, &v1alpha1.Failure{Code: string(fault.NoticeFailed), Message: err.Error()}
	}
	outcome.FinishedAt = new(metav1.NowMicro())
	observe(engine.Event{Seq: 2, Type: engine.LastEvent(outcome.Phase), Time: time.Now(), Outcome: &outcome})
	return outcome
}

// post fails in words of its own, which hold no part of the URL or of the answer.
func (n *Notice) post(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, noticeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSpace(n.URL), bytes.NewReader(n.Body))
	if err != nil || request.URL.Scheme != "http" && request.URL.Scheme != "https" {
		return errors.New("the Secret does not hold an http or https URL")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Close = true
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return unreachable(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the webhook answered with status %d", response.StatusCode)
	}
	return nil
}

func unreachable(err error) error {
	if _, is := errors.AsType[*net.DNSError](err); is {
		return errors.New("the webhook's host name cannot be resolved")
	}
	if _, is := errors.AsType[*tls.CertificateVerificationError](err); is {
		return errors.New("the webhook's certificate is not trusted")
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the webhook did not answer within %s", noticeTimeout)
	}
	return errors.New("the connection to the webhook failed")
}
