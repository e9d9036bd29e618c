// Package source is the contract between the engine and the databases that it reads and writes.
// Each dialect is a package below this one, and all of them pass the same suite.
package source

import (
	"context"
	"strings"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Config is all that is needed to connect. It holds credentials, so it is never logged or stored.
type Config struct {
	Dialect v1alpha1.Dialect `json:"dialect"`
	URL     string           `json:"url"`
	// Path stands in place of the URL for a file or a folder. File says where that is.
	Path string `json:"path,omitempty"`
	// Files is the folder that paths are below. An executor sets it to the one that it has mounted.
	Files string `json:"-"`
	// CA, Cert and Key are PEM. The last two go together.
	CA   string `json:"ca,omitempty"`
	Cert string `json:"cert,omitempty"`
	Key  string `json:"key,omitempty"`
	// Local is true when the URL is the caller's own, on the caller's own machine. Only then may it
	// name files and sockets, or lean on the environment. It cannot be sent to an executor.
	Local bool `json:"-"`
	// Tables are a lake's LakeTableSpecs. They are JSON, so that Configs can be compared.
	Tables string `json:"tables,omitempty"`
	// MaxRuns is how many runs may use the database at once, or 0. The control plane holds that, not a driver.
	MaxRuns int32 `json:"-"`
}

// Statement is SQL with the dialect's own placeholders ($1 or ?), and the values that they stand for.
type Statement struct {
	SQL  string
	Args []datatype.Value
	// Delivery, in a lake, is the one that the statement reads.
	Delivery *v1alpha1.Delivery `json:",omitempty"`
	// Timeout, when set, is when the server gives up by itself. The context ends at that time too;
	// this one still holds if our process is gone.
	Timeout time.Duration
	// Split is for a query on PostgreSQL.
	Split Split `json:",omitzero"`
}

// Split has a query read in several parts at once, by ranges of a column of integers.
type Split struct {
	Column string
	Parts  int
}

// Key finds that column's name among the query's.
func (s Split) Key(columns []datatype.Column) (string, error) {
	for _, column := range columns {
		if strings.EqualFold(column.Name, s.Column) && (column.Layout == datatype.Int32 || column.Layout == datatype.Int64) {
			return column.Name, nil
		}
	}
	return "", fault.ColumnInvalid.Errorf("split.column: the query gives no column of integers named %q", s.Column)
}

// Table is where rows are written.
type Table struct {
	// Name is as the author wrote it, quotes and schema included.
	Name string
	Mode v1alpha1.WriteMode
	// Keys are a merge's.
	Keys []string
	// Window, if it has SQL, is the condition on the rows that a replace deletes.
	Window Statement
	// Create and OnNewColumn let a write change the table first. That stays if the write then fails.
	Create      bool
	OnNewColumn v1alpha1.NewColumn
	// Receipt, in a lake, is that of the delivery that the rows come from. The table takes each only once.
	Receipt *Receipt `json:"-"`
	// Timeout is as for a Statement.
	Timeout time.Duration
}

// Rows is the answer to a query. Closing it early stops the statement on the server.
type Rows interface {
	datatype.Rows
	Close()
}

// Database is a pool of connections to one database, safe for concurrent use. No session state
// passes from one call to the next. When a call's context ends, its statement is stopped on the
// server, and the call fails with the context's cause. Every error has a code, and no credential.
type Database interface {
	// Query runs a statement in a read-only transaction.
	Query(ctx context.Context, statement Statement) (Rows, error)
	// Exec runs DML or DDL, and returns how many rows it changed.
	Exec(ctx context.Context, statement Statement) (int64, error)
	// Write stores rows in one transaction, matching columns by name, and returns how many. An error
	// from rows is returned as it is, and nothing is stored.
	Write(ctx context.Context, table Table, rows datatype.Rows) (int64, error)
	Close()
}
