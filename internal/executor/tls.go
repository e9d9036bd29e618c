package executor

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/types"

	"github.com/datapipelines-dev/datapipelines/internal/pki"
)

// The files of an executor's certificate folder.
const (
	AuthorityFile = "ca.crt"
	CertFile      = "tls.crt"
	KeyFile       = "tls.key"
)

// ControlPlane is the subject of the only client that an executor answers.
var ControlPlane = pki.Subject{User: "datapipelines-control-plane"}

// ServerName is what the certificate of a namespace's executors says. With the UID in it, it is
// worthless in a later namespace of the same name.
func ServerName(namespace string, uid types.UID) string {
	return namespace + "." + string(uid) + ".executor.datapipelines.internal"
}

func serverTLS(dir string) (*tls.Config, error) {
	certificate, err := tls.LoadX509KeyPair(filepath.Join(dir, CertFile), filepath.Join(dir, KeyFile))
	if err != nil {
		return nil, err
	}
	authority, err := os.ReadFile(filepath.Join(dir, AuthorityFile))
	if err != nil {
		return nil, err
	}
	clients := x509.NewCertPool()
	clients.AppendCertsFromPEM(authority)
	return &tls.Config{
		MinVersion:   tls.VersionTLS13,
		Certificates: []tls.Certificate{certificate},
		// An executor's own certificate is for serving only, so it fails here.
		ClientAuth: tls.RequireAndVerifyClientCert,
		ClientCAs:  clients,
		VerifyConnection: func(state tls.ConnectionState) error {
			if state.PeerCertificates[0].Subject.CommonName != ControlPlane.User {
				return errors.New("the client is not the control plane")
			}
			return nil
		},
	}, nil
}
