package source

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"os"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// TLSAttempts lists the ways to connect to host, in the order that libpq's sslmode tries them. A
// nil entry is a connection without TLS.
func (c Config) TLSAttempts(settings Settings, host string) ([]*tls.Config, error) {
	config, err := c.certificates(settings)
	if err != nil {
		return nil, err
	}
	config.ServerName = host
	mode := cmp.Or(settings["sslmode"], "prefer")
	switch {
	case settings["sslrootcert"] == "system":
		mode = "verify-full"
	case config.RootCAs != nil && (mode == "allow" || mode == "prefer" || mode == "require"):
		// Whoever names an authority expects it to be checked, and no way around it.
		mode = "verify-ca"
	}
	config.InsecureSkipVerify = mode != "verify-full"
	switch mode {
	case "disable":
		return []*tls.Config{nil}, nil
	case "allow":
		return []*tls.Config{nil, config}, nil
	case "prefer":
		return []*tls.Config{config, nil}, nil
	case "verify-ca":
		config.VerifyConnection = func(state tls.ConnectionState) error { return verifyChain(state.PeerCertificates, config.RootCAs) }
	case "require", "verify-full":
	default:
		return nil, fault.URLInvalid.Errorf("the URL's sslmode is none of disable, allow, prefer, require, verify-ca and verify-full")
	}
	return []*tls.Config{config}, nil
}

func (c Config) certificates(settings Settings) (*tls.Config, error) {
	for name, pem := range map[string]*string{"sslrootcert": &c.CA, "sslcert": &c.Cert, "sslkey": &c.Key} {
		if path := settings[name]; *pem == "" && path != "" && path != "system" {
			content, err := os.ReadFile(path)
			if err != nil {
				return nil, fault.URLInvalid.Errorf("the URL's %s cannot be read: %w", name, err)
			}
			*pem = string(content)
		}
	}
	config := &tls.Config{}
	if c.CA != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(c.CA)) {
			return nil, fault.URLInvalid.Errorf("the certificate authority holds no PEM certificate")
		}
	}
	if c.Cert != "" || c.Key != "" {
		pair, err := tls.X509KeyPair([]byte(c.Cert), []byte(c.Key))
		if err != nil {
			return nil, fault.URLInvalid.Errorf("the client certificate and its key are not a matching PEM pair")
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// verifyChain checks who signed the server's certificate, and not whom it names.
func verifyChain(chain []*x509.Certificate, roots *x509.CertPool) error {
	intermediates := x509.NewCertPool()
	for _, certificate := range chain[1:] {
		intermediates.AddCert(certificate)
	}
	_, err := chain[0].Verify(x509.VerifyOptions{Roots: roots, Intermediates: intermediates})
	return err
}
