package postgres

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

var parameters = []string{"application_name", "channel_binding", "options", "require_auth", "target_session_attrs"}

// sealed shadows each setting that pgconn would otherwise take from a PG variable or a file.
var sealed = source.Settings{
	"passfile": "", "sslmode": "disable", "sslcert": "", "sslkey": "", "sslrootcert": "", "sslcertmode": "allow", "sslnegotiation": "postgres",
	"channel_binding": "", "require_auth": "", "target_session_attrs": "any", "min_protocol_version": "", "max_protocol_version": "",
}

var errUnusable = fault.URLInvalid.Errorf("a port or a parameter of the URL has a value that PostgreSQL does not take, or names a file that cannot be read")

func parseConfig(config source.Config) (*pgconn.Config, error) {
	address, err := config.ParseURL("postgres", "postgresql")
	if err != nil {
		return nil, err
	}
	if !config.Local || config.CA+config.Cert+config.Key != "" {
		return sealedConfig(config, address)
	}
	// The caller's own URL means what it means to psql.
	parsed, err := pgconn.ParseConfig(address.String())
	if err != nil {
		return nil, errUnusable
	}
	parsed.ConnectTimeout = cmp.Or(parsed.ConnectTimeout, source.DefaultConnectTimeout)
	return parsed, nil
}

// sealedConfig takes every setting from config, and none from this machine.
func sealedConfig(config source.Config, address *url.URL) (*pgconn.Config, error) {
	settings, err := config.Settings(address, parameters...)
	if err != nil {
		return nil, err
	}
	timeout, err := settings.ConnectTimeout()
	if err != nil {
		return nil, err
	}
	attempts, err := attempts(config, settings, address.Host)
	if err != nil {
		return nil, err
	}
	keywords := maps.Clone(sealed)
	keywords["host"], keywords["port"], keywords["connect_timeout"] = attempts[0].Host, "5432", strconv.Itoa(int(timeout.Seconds()))
	for _, name := range append([]string{"user", "password", "dbname"}, parameters...) {
		keywords[name] = cmp.Or(settings[name], keywords[name])
	}
	parsed, err := pgconn.ParseConfig(keywordString(keywords))
	if err != nil {
		return nil, errUnusable
	}
	maps.DeleteFunc(parsed.RuntimeParams, func(name, _ string) bool { return settings[name] == "" })
	parsed.Port, parsed.TLSConfig, parsed.Fallbacks = attempts[0].Port, attempts[0].TLSConfig, attempts[1:]
	return parsed, nil
}

// attempts lists each way to connect to each of the hosts, which commas separate.
func attempts(config source.Config, settings source.Settings, hosts string) ([]*pgconn.FallbackConfig, error) {
	var all []*pgconn.FallbackConfig
	for hostPort := range strings.SplitSeq(hosts, ",") {
		host, port, err := source.SplitHost(hostPort, "5432")
		if err != nil {
			return nil, err
		}
		ways, err := config.TLSAttempts(settings, host)
		if err != nil {
			return nil, err
		}
		for _, way := range ways {
			all = append(all, &pgconn.FallbackConfig{Host: host, Port: port, TLSConfig: way})
		}
	}
	return all, nil
}

func keywordString(keywords source.Settings) string {
	var text strings.Builder
	escape := strings.NewReplacer(`\`, `\\`, `'`, `\'`)
	for name, value := range keywords {
		fmt.Fprintf(&text, "%s='%s' ", name, escape.Replace(value))
	}
	return text.String()
}
