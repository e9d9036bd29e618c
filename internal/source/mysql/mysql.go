// Package mysql reads and writes MySQL and MariaDB. A library does the handshake, authentication
// and TLS; commands and rows are packed and unpacked here, straight from and into batches.
package mysql

import (
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

type database struct {
	pool source.Pool[*conn]
}

// Open checks config, and connects when the first call needs it.
func Open(config source.Config) (source.Database, error) {
	server, err := parseConfig(config)
	if err != nil {
		return nil, err
	}
	db := &database{}
	db.pool.Dial = server.dial
	return db, nil
}

func (db *database) Close() { db.pool.Close() }
