package lifecycle

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

// ReceiptKeyLabel marks the Secrets, in the manager's namespace, that hold the keys of receipts.
// Each cluster makes one under a name of its own, so a restored key joins it and replaces nothing.
const ReceiptKeyLabel = "datapipelines.dev/receipt-key"

var base64url = base64.RawURLEncoding

// receipt is a release as an annotation holds it: its JSON, a dot, and the HMAC-SHA256 of that JSON,
// both in base64url. It names the namespace and not its UID, which a restore does not keep.
type receipt struct {
	Namespace string `json:"namespace"`
	record.Release

	payload, signature []byte
}

// parseReceipt reads what an object's receipt claims. Nothing is verified yet.
func parseReceipt(object v1alpha1.Object) (r receipt, ok bool) {
	payload, signature, found := strings.Cut(object.GetAnnotations()[v1alpha1.AnnotationReceipt], ".")
	if !found {
		return r, false
	}
	r.payload, _ = base64url.DecodeString(payload)
	r.signature, _ = base64url.DecodeString(signature)
	return r, json.Unmarshal(r.payload, &r) == nil
}

func (r receipt) describes(version v1alpha1.Version) bool {
	return r.Namespace == version.GetNamespace() && r.Ref == v1alpha1.RefOf(version) && r.Hash == hashOf(version)
}

// keyring signs with its first key, and verifies with any.
type keyring [][]byte

func (k keyring) sign(namespace string, release record.Release) string {
	// The body, whose hash is signed, says what it pins.
	release.Pins = nil
	payload, _ := json.Marshal(receipt{Namespace: namespace, Release: release}) // It holds only text and numbers.
	return base64url.EncodeToString(payload) + "." + base64url.EncodeToString(mac(k[0], payload))
}

func (k keyring) verifies(r receipt) bool {
	return slices.ContainsFunc(k, func(key []byte) bool { return hmac.Equal(mac(key, r.payload), r.signature) })
}

func mac(key, payload []byte) []byte {
	h := hmac.New(sha256.New, key)
	h.Write(payload)
	return h.Sum(nil)
}

// loadKeyring reads the keys, the oldest first, and makes one if there is none.
func loadKeyring(ctx context.Context, live client.Reader, cluster client.Writer, namespace string) (keyring, error) {
	var secrets corev1.SecretList
	if err := live.List(ctx, &secrets, client.InNamespace(namespace), client.HasLabels{ReceiptKeyLabel}); err != nil {
		return nil, fmt.Errorf("reading the keys of receipts: %w", err)
	}
	slices.SortStableFunc(secrets.Items, func(a, b corev1.Secret) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	var keys keyring
	for _, secret := range secrets.Items {
		if key := secret.Data["key"]; len(key) >= sha256.Size {
			keys = append(keys, key)
		}
	}
	if len(keys) > 0 {
		return keys, nil
	}
	key := make([]byte, sha256.Size)
	rand.Read(key)
	err := cluster.Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "datapipelines-receipt-key-", Labels: map[string]string{ReceiptKeyLabel: "true"}},
		Immutable:  new(true),
		Data:       map[string][]byte{"key": key},
	})
	if err != nil {
		return nil, fmt.Errorf("making a key for receipts: %w", err)
	}
	return keyring{key}, nil
}

// unrecorded lists the receipts that claim more than the ledger knows, as after a restore.
func (f facts) unrecorded() (claims []receipt) {
	for _, ref := range sortedRefs(f.snapshot.versions) {
		version := f.snapshot.versions[ref]
		claim, ok := parseReceipt(version)
		if !ok || !claim.describes(version) {
			continue
		}
		if known, found := f.ledger.get(ref); !found || known.Hash == claim.Hash && claim.Changed.After(known.Changed) {
			claim.Pins = version.Definition().Pins()
			claims = append(claims, claim)
		}
	}
	return claims
}
