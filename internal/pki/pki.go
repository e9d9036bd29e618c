// Package pki is a small certificate authority, for the links between the parts of one installation.
package pki

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"time"
)

const (
	// An authority outlasts its installation: it is replaced by a person, never by the clock.
	authorityLifetime = 50 * 365 * 24 * time.Hour
	// Lifetime is how long an issued certificate is valid.
	Lifetime = 365 * 24 * time.Hour
	// clockSkew lets a machine whose clock is behind accept a new certificate.
	clockSkew = time.Hour
)

// Pair is a certificate and its private key, as PEM.
type Pair struct {
	Cert, Key []byte
}

// Authority issues certificates.
type Authority struct {
	Pair
	signer tls.Certificate
}

// NewAuthority makes an authority with a new key.
func NewAuthority(name string) (*Authority, error) {
	pair, err := sign(&x509.Certificate{
		Subject:  pkix.Name{CommonName: name},
		NotAfter: time.Now().Add(authorityLifetime),
		KeyUsage: x509.KeyUsageCertSign,
		IsCA:     true, BasicConstraintsValid: true, MaxPathLenZero: true,
	}, nil)
	if err != nil {
		return nil, err
	}
	return LoadAuthority(pair)
}

// LoadAuthority reads an authority that was kept.
func LoadAuthority(pair Pair) (*Authority, error) {
	signer, err := tls.X509KeyPair(pair.Cert, pair.Key)
	if err != nil {
		return nil, fmt.Errorf("reading the certificate authority: %w", err)
	}
	return &Authority{Pair: pair, signer: signer}, nil
}

// Roots trusts this authority and no other.
func (a *Authority) Roots() *x509.CertPool {
	roots := x509.NewCertPool()
	roots.AddCert(a.signer.Leaf)
	return roots
}

// Subject says whom a certificate is for. It can serve only if it has hosts, and be presented by a
// client only if it has a user.
type Subject struct {
	// Hosts are DNS names and IP addresses.
	Hosts  []string
	User   string
	Groups []string
}

// Issue makes a certificate with a new key.
func (a *Authority) Issue(subject Subject) (Pair, error) {
	template := &x509.Certificate{
		Subject:  pkix.Name{CommonName: subject.User, Organization: subject.Groups},
		NotAfter: time.Now().Add(Lifetime),
		KeyUsage: x509.KeyUsageDigitalSignature,
	}
	for _, host := range subject.Hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	if len(subject.Hosts) > 0 {
		template.ExtKeyUsage = append(template.ExtKeyUsage, x509.ExtKeyUsageServerAuth)
	}
	if subject.User != "" {
		template.ExtKeyUsage = append(template.ExtKeyUsage, x509.ExtKeyUsageClientAuth)
	}
	return sign(template, &a.signer)
}

// Serves reports whether a pair is this authority's, for the host, with half its life or more left.
func (a *Authority) Serves(pair Pair, host string) bool {
	parsed, err := tls.X509KeyPair(pair.Cert, pair.Key)
	if err != nil {
		return false
	}
	_, err = parsed.Leaf.Verify(x509.VerifyOptions{Roots: a.Roots(), DNSName: host})
	return err == nil && !wearing(parsed.Leaf)
}

func wearing(cert *x509.Certificate) bool { return time.Until(cert.NotAfter) < Lifetime/2 }

// sign completes the template, and has it sign itself when there is no signer.
func sign(template *x509.Certificate, signer *tls.Certificate) (Pair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Pair{}, err
	}
	if signer == nil {
		signer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	template.NotBefore = time.Now().Add(-clockSkew)
	cert, err := x509.CreateCertificate(rand.Reader, template, signer.Leaf, key.Public(), signer.PrivateKey)
	if err != nil {
		return Pair{}, err
	}
	private, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return Pair{}, err
	}
	return Pair{
		Cert: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}),
		Key:  pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: private}),
	}, nil
}
