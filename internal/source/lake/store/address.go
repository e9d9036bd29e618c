package store

import (
	"cmp"
	"io/fs"
	"net"
	"net/http" //nolint:depguard // S3 is spoken over HTTP, and this is its client.
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// Parallel is how many files of a lake are read or written at once.
const Parallel = 16

var parameters = []string{"endpoint", "region", "session_token", "credentials"}

// openBucket reads s3://KEY:SECRET@bucket/prefix?endpoint=https://host&region=name.
func openBucket(config source.Config) (Store, error) {
	address, err := config.ParseURL("s3")
	if err != nil {
		return nil, err
	}
	query := address.Query()
	for name := range query {
		if !slices.Contains(parameters, name) {
			return nil, fault.URLInvalid.Errorf("the URL has a parameter other than %s", strings.Join(parameters, ", "))
		}
	}
	b := &bucket{name: address.Host, prefix: cmp.Or(strings.Trim(address.Path, "/"), ".")}
	if s3utils.CheckValidBucketName(b.name) != nil || strings.Contains(b.name, ":") || !fs.ValidPath(b.prefix) {
		return nil, fault.URLInvalid.Errorf("the URL names a bucket and a prefix, as in s3://KEY:SECRET@bucket/prefix; a server goes in ?endpoint=https://host")
	}
	endpoint, err := url.Parse(cmp.Or(query.Get("endpoint"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || strings.Trim(endpoint.Path, "/") != "" {
		return nil, fault.URLInvalid.Errorf("the URL's endpoint is not of the form https://host or http://host:port")
	}
	identity, err := identityOf(address)
	if err != nil {
		return nil, err
	}
	if b.transport, err = transportOf(config); err != nil {
		return nil, err
	}
	b.client, err = minio.New(endpoint.Host, &minio.Options{
		Creds: identity, Secure: endpoint.Scheme == "https", Region: cmp.Or(query.Get("region"), "us-east-1"), Transport: b.transport, MaxRetries: 4,
	})
	if err != nil {
		return nil, fault.URLInvalid.Errorf("the URL's endpoint has no host name or IP address")
	}
	return b, nil
}

// identityOf is the URL's own, or none. The environment, the home folder and the cloud's metadata
// service are looked at only when the URL asks.
func identityOf(address *url.URL) (*credentials.Credentials, error) {
	secret, _ := address.User.Password()
	switch key, asked := address.User.Username(), address.Query().Get("credentials"); {
	case asked == "" && (key == "") == (secret == ""):
		return credentials.NewStaticV4(key, secret, address.Query().Get("session_token")), nil
	case asked == "ambient" && address.User == nil:
		// The default transport would send the request for a key, and get the key, through the environment's proxy.
		direct := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: source.DefaultConnectTimeout}
		return credentials.NewChainCredentials([]credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}, &credentials.IAM{Client: direct}}), nil
	default:
		return nil, fault.URLInvalid.Errorf("the URL has KEY:SECRET@ before its bucket, or credentials=ambient, or for a public bucket neither")
	}
}

// transportOf takes no proxy from the environment.
func transportOf(config source.Config) (*http.Transport, error) {
	attempts, err := config.TLSAttempts(source.Settings{"sslmode": "verify-full"}, "")
	if err != nil {
		return nil, err
	}
	return &http.Transport{
		DialContext:     (&net.Dialer{Timeout: source.DefaultConnectTimeout}).DialContext,
		TLSClientConfig: attempts[0], TLSHandshakeTimeout: source.DefaultConnectTimeout,
		MaxIdleConnsPerHost: Parallel, IdleConnTimeout: time.Minute, ResponseHeaderTimeout: time.Minute, DisableCompression: true,
	}, nil
}
