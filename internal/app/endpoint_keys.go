package app

import (
	"context"
	"crypto/sha256"
	"time"

	"k8s.io/apimachinery/pkg/util/cache"

	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// keyLease is how long the record's word on an endpoint key holds, from before it was asked.
// Revoking one waits as long, so once that has answered, no replica takes the key.
const keyLease = 500 * time.Millisecond

const leasesKept = 16384

// leases holds credentials by the SHA-256 of their keys.
var leases = cache.NewLRUExpireCache(leasesKept)

// AuthenticateCaller checks an endpoint key, and refuses every other credential. To ask the record
// each time would cost as much as the call's own query.
func (a *App) AuthenticateCaller(ctx context.Context, token string) (*Credential, error) {
	digest := sha256.Sum256([]byte(token))
	if leased, holds := leases.Get(digest); holds {
		return leased.(*Credential), leased.(*Credential).Key.Unexpired()
	}
	ctx, cancel := context.WithTimeout(ctx, operationTimeout)
	defer cancel()
	until := time.Now().Add(keyLease)
	credential, err := a.prove(ctx, token)
	if err != nil {
		return nil, err
	}
	if credential.Key == nil || credential.Key.Kind != access.KeyEndpoint {
		return nil, fault.SurfaceRefused.Errorf("%s cannot call an endpoint: make a key with dp keys create --kind endpoint --path", credential.describe())
	}
	credential.stillHolds = func(ctx context.Context) error {
		_, err := a.AuthenticateCaller(ctx, token)
		return err
	}
	leases.Add(digest, credential, time.Until(until))
	return credential, nil
}

// outwaitLeases returns once no replica takes a key that has just been revoked.
func outwaitLeases(key *access.Key) {
	if key != nil && key.Kind == access.KeyEndpoint {
		time.Sleep(keyLease)
	}
}
