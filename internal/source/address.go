package source

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// DefaultConnectTimeout bounds a connection attempt whose URL has no connect_timeout.
const DefaultConnectTimeout = 10 * time.Second

// ParseURL takes the URL apart. Its errors quote nothing, since any part of a malformed URL may be
// a piece of the password.
func (c Config) ParseURL(schemes ...string) (*url.URL, error) {
	const advice = "percent-encode any of @ : / ? # % and spaces in its user, password and parameters"
	text := strings.TrimSpace(c.URL)
	scheme, rest, _ := strings.Cut(text, "://")
	if !slices.Contains(schemes, scheme) {
		return nil, fault.URLInvalid.Errorf("the URL does not start with %s://", schemes[0])
	}
	address, err := url.Parse(text)
	if err != nil {
		return nil, fault.URLInvalid.Errorf("the URL is malformed: check its host and port, and %s", advice)
	}
	// An @ past the host means that a / ? or # in the password cut it short, and the rest would be
	// taken for names that errors repeat.
	afterHost := strings.IndexAny(rest, "/?#")
	if afterHost >= 0 && strings.ContainsAny(rest[afterHost:], "@#") {
		return nil, fault.URLInvalid.Errorf("the URL has an @ or a # after its host: %s", advice)
	}
	if _, err := url.ParseQuery(address.RawQuery); err != nil {
		return nil, fault.URLInvalid.Errorf("the URL's parameters are malformed: %s", advice)
	}
	return address, nil
}

// SplitHost separates a URL's host from its port. It refuses what could be taken for a socket's path.
func SplitHost(hostPort, defaultPort string) (host string, port uint16, err error) {
	address := url.URL{Host: hostPort}
	number, err := strconv.ParseUint(cmp.Or(address.Port(), defaultPort), 10, 16)
	if host = address.Hostname(); err != nil || host == "" || strings.ContainsAny(host, `/\`) {
		return "", 0, fault.URLInvalid.Errorf("the URL needs a host name or an IP address, and a port below 65536")
	}
	return host, uint16(number), nil
}

// Settings are the parts of a URL under libpq's names, which both dialects use.
type Settings map[string]string

var (
	sharedParameters = []string{"user", "password", "connect_timeout", "sslmode"}
	fileParameters   = []string{"sslrootcert", "sslcert", "sslkey"}
)

// Settings reads a URL that may have the given parameters beside those that all dialects take.
func (c Config) Settings(address *url.URL, parameters ...string) (Settings, error) {
	parameters = slices.Concat(sharedParameters, parameters)
	password, _ := address.User.Password()
	settings := Settings{"user": address.User.Username(), "password": password, "dbname": strings.TrimPrefix(address.Path, "/")}
	for name, values := range address.Query() {
		value := values[len(values)-1]
		switch {
		case name == "sslrootcert" && value == "system", slices.Contains(parameters, name):
		case !slices.Contains(fileParameters, name):
			return nil, fault.URLInvalid.Errorf("the URL has a parameter other than %s", strings.Join(parameters, ", "))
		case !c.Local:
			return nil, fault.URLInvalid.Errorf("the URL's %s names a file: put the certificate in a Secret, and name that in spec.tls", name)
		}
		settings[name] = value
	}
	if settings["user"] == "" {
		return nil, fault.URLInvalid.Errorf("the URL has no user")
	}
	for _, value := range settings {
		if strings.ContainsRune(value, 0) {
			return nil, fault.URLInvalid.Errorf("the URL holds a NUL character")
		}
	}
	return settings, nil
}

// ConnectTimeout is how long a connection attempt may take.
func (s Settings) ConnectTimeout() (time.Duration, error) {
	text, given := s["connect_timeout"]
	if !given {
		return DefaultConnectTimeout, nil
	}
	seconds, err := strconv.ParseUint(text, 10, 16)
	if err != nil || seconds == 0 {
		return 0, fault.URLInvalid.Errorf("the URL's connect_timeout is not a number of seconds from 1 to 65535")
	}
	return time.Duration(seconds) * time.Second, nil
}
