package lifecycle

import (
	"bytes"
	"testing"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// Receipts lie in users' backups, and their JSON is also the record's. The signature here was made
// with Python's hmac module.
func TestAReceiptOfTheFirstReleaseIsStillReadAndWritten(t *testing.T) {
	const payload = `{"namespace":"team","kind":"Template","id":"team/a","version":1,"hash":"d1c729aeef1b1269bbe84d98d265292cccaacd1d12b5542cf0aeef7398aa7b7d",` +
		`"state":"DISCARDED","released":{"user":"releaser","surface":"git","time":"2026-01-02T03:04:05.000006Z","commit":"0a1b"},` +
		`"override":"the load is late","madeCurrent":"2026-01-02T03:04:05.000006Z",` +
		`"action":{"type":"discard","token":"1"},"changed":"2026-02-01T00:00:00Z"}`
	stored := base64url.EncodeToString([]byte(payload)) + ".tLcOaWVol3M9R0pLNgMuQn_Ek57MhnmIqzEvuYM3NRs"
	key, other := bytes.Repeat([]byte("k"), 32), bytes.Repeat([]byte("o"), 32)
	version := templateVersion("team/a", v1alpha1.TemplateDefinition{Body: "SELECT 1"})
	v1alpha1.Annotate(version, v1alpha1.AnnotationReceipt, stored)

	claim, ok := parseReceipt(version)
	if !ok || !claim.describes(version) || !(keyring{other, key}).verifies(claim) || (keyring{other}).verifies(claim) {
		t.Fatalf("the receipt was read as %+v", claim)
	}
	if signed := (keyring{key}).sign("team", claim.Release); signed != stored {
		t.Errorf("it is now written as %s", signed)
	}
}
