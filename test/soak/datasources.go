package soak

import (
	"context"
	_ "embed"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/test/cluster"
)

var (
	//go:embed postgres.sql
	postgresTables string
	//go:embed mariadb.sql
	mariadbTables string
)

// database is one that runs write to, as its administrator reaches it.
type database struct {
	name   string
	sql    func(string) (string, error)
	tables string
	// watch looks at the snapshot until curfew has a row, and then once more.
	watch string
	// busy lists the product's transactions.
	busy string
}

// The product's sessions come over the network to PostgreSQL, and give a user's name to MariaDB.
const (
	sessions        = "pg_stat_activity WHERE datname = current_database() AND client_addr IS NOT NULL"
	busySessions    = "SELECT state, query FROM " + sessions + " AND state <> 'idle'"
	mariadbSessions = "information_schema.processlist WHERE db = database() AND user = 'root'"
)

// The fixture has no mysql database, in which to keep a procedure.
const watchMariaDB = `DELIMITER //
BEGIN NOT ATOMIC
  REPEAT
    SELECT count(*) INTO @last FROM curfew;
    SELECT coalesce(min(run), ''), count(*), count(*) = 5000 AND min(run) = max(run) INTO @run, @size, @whole FROM snapshot;
    INSERT IGNORE INTO sightings VALUES (@run, @size, @whole);
    DO sleep(0.08);
  UNTIL @last END REPEAT;
END//`

func (s *soak) databases() []database {
	return []database{
		{"PostgreSQL", s.TrySQL, postgresTables, "CALL watch()", busySessions},
		{"MariaDB", s.TryMariaDB, mariadbTables, watchMariaDB, "SELECT trx_state, trx_query FROM information_schema.innodb_trx, " + mariadbSessions + " AND id = trx_mysql_thread_id"},
	}
}

// fields gives the words that statements print.
func (s *soak) fields(db database, statements string) []string {
	printed, err := db.sql(statements)
	s.Expect(err).NotTo(gomega.HaveOccurred())
	return strings.Fields(printed)
}

// watchSnapshots has each database itself look at the table that runs replace, a dozen times a second.
// It starts again after a crash.
func (s *soak) watchSnapshots() (stop func()) {
	var watchers sync.WaitGroup
	watching, giveUp := context.WithCancel(context.Background())
	for _, db := range s.databases() {
		watchers.Go(func() {
			var err error
			if !until(watching, func() bool { _, err = db.sql(db.watch); return err == nil }) {
				s.t.Errorf("watching %s: %v", db.name, err)
			}
		})
	}
	stop = sync.OnceFunc(func() {
		defer time.AfterFunc(cluster.Patience, giveUp).Stop()
		for _, db := range s.databases() {
			until(watching, func() bool { _, err := db.sql("INSERT INTO curfew VALUES (0)"); return err == nil })
		}
		watchers.Wait()
		giveUp()
	})
	s.t.Cleanup(stop)
	return stop
}

// crash kills a session's process. PostgreSQL then drops all the others, and recovers from its log.
func (s *soak) crash(blow) error {
	pid, err := s.TrySQL("SELECT min(pid) FROM " + sessions)
	if err == nil && pid == "" {
		return errors.New("nothing is connected")
	}
	if err == nil {
		_, err = cluster.Try("", "kubectl", "-n", cluster.Fixtures, "exec", "deployment/postgres", "--", "bash", "-c", `kill -KILL "$0"`, pid)
	}
	return err
}

// disconnectMariaDB ends the product's sessions. One may have ended by itself meanwhile.
func (s *soak) disconnectMariaDB(blow) error {
	ids, err := s.TryMariaDB("SELECT id FROM " + mariadbSessions)
	if err == nil && ids == "" {
		return errors.New("nothing is connected")
	}
	if err == nil {
		_, err = s.TryMariaDB("KILL " + strings.Join(strings.Fields(ids), "; KILL "))
	}
	return err
}
