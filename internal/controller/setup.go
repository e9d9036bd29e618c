package controller

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// EnsurePassword gives the chart's own PostgreSQL a random password, unless it has one.
func EnsurePassword(ctx context.Context, c client.Client, namespace string) error {
	return client.IgnoreAlreadyExists(c.Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "datapipelines-postgresql"},
		StringData: map[string]string{"password": rand.Text()},
	}))
}

// AwaitAdmission returns once the API server has a document judged by the webhooks. The document
// is a faulty one, since a sound one would also pass where no webhook is called.
func AwaitAdmission(ctx context.Context, c client.Client, namespace string) error {
	var last error
	err := wait.PollUntilContextCancel(ctx, 200*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		faulty := &v1alpha1.Template{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "not-an-id"}}
		answer := c.Create(ctx, faulty, client.DryRunAll)
		if answer == nil {
			last = errors.New("the API server does not call the webhooks")
		} else if ctx.Err() == nil {
			last = answer
		}
		return apierrors.HasStatusCause(answer, metav1.CauseType(fault.NameInvalid)), nil
	})
	if err != nil {
		return fmt.Errorf("admission does not work; the kube-apiserver must be able to reach the manager's pods on port 9443: %w", last)
	}
	return nil
}
