package pki

import (
	"crypto/tls"
	"sync"
)

// Renewing returns a source of the subject's certificate, for a process that holds the authority.
// The key never leaves memory, and a new one is issued at half its life.
func (a *Authority) Renewing(subject Subject) func() (*tls.Certificate, error) {
	var mu sync.Mutex
	var current *tls.Certificate
	return func() (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if current != nil && !wearing(current.Leaf) {
			return current, nil
		}
		pair, err := a.Issue(subject)
		if err != nil {
			return nil, err
		}
		parsed, err := tls.X509KeyPair(pair.Cert, pair.Key)
		if err != nil {
			return nil, err
		}
		current = &parsed
		return current, nil
	}
}
