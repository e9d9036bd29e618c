package engine

import (
	"maps"
	"sync"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/internal/source/duckdb"
	"github.com/datapipelines-dev/datapipelines/internal/source/lake"
	"github.com/datapipelines-dev/datapipelines/internal/source/mysql"
	"github.com/datapipelines-dev/datapipelines/internal/source/postgres"
	"github.com/datapipelines-dev/datapipelines/internal/source/sqlite"
	"github.com/datapipelines-dev/datapipelines/internal/source/trino"
)

var drivers = map[v1alpha1.Dialect]func(source.Config) (source.Database, error){
	v1alpha1.Postgres: postgres.Open,
	v1alpha1.Lake:     lake.Open,
	v1alpha1.MySQL:    mysql.Open,
	v1alpha1.SQLite:   sqlite.Open,
	v1alpha1.DuckDB:   duckdb.Open,
	v1alpha1.Trino:    trino.Open,
}

// forgetAfter is how long a pool is kept that no run uses, such as one whose password has changed.
const forgetAfter = 10 * time.Minute

// databases shares a pool among the runs that connect in exactly the same way.
type databases struct {
	mutex sync.Mutex
	pools map[source.Config]*pool
}

type pool struct {
	database source.Database
	err      error
	runs     int
	lastUsed time.Time
}

// hold keeps a pool for each of a run's datasources until release. None connects before it is used.
func (d *databases) hold(configs map[string]source.Config) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.pools == nil {
		d.pools = map[source.Config]*pool{}
	}
	for _, config := range configs {
		if d.pools[config] == nil {
			d.pools[config] = open(config)
		}
		d.pools[config].runs++
	}
	maps.DeleteFunc(d.pools, func(_ source.Config, p *pool) bool {
		forgotten := p.runs == 0 && time.Since(p.lastUsed) > forgetAfter
		if forgotten {
			go p.close()
		}
		return forgotten
	})
}

func open(config source.Config) *pool {
	driver, known := drivers[config.Dialect]
	if !known {
		return &pool{err: fault.DialectInvalid.Errorf("this executor has no driver for %q", config.Dialect)}
	}
	database, err := driver(config)
	return &pool{database: database, err: err}
}

// CheckConfig reports what is wrong with a connection's settings. It does not connect.
func CheckConfig(config source.Config) error {
	p := open(config)
	p.close()
	return p.err
}

func (d *databases) get(config source.Config) (source.Database, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	p, held := d.pools[config]
	if !held {
		return nil, fault.URLInvalid.Errorf("the run was given no URL for it")
	}
	return p.database, p.err
}

func (d *databases) release(configs map[string]source.Config) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, config := range configs {
		d.pools[config].runs--
		d.pools[config].lastUsed = time.Now()
	}
}

func (d *databases) close() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, p := range d.pools {
		p.close()
	}
	clear(d.pools)
}

func (p *pool) close() {
	if p.err == nil {
		p.database.Close()
	}
}
