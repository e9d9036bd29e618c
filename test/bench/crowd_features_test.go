package bench_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// The actions on Backfills, promotion, lake tables and keys.

const (
	backfillDays = "--from 2026-01-01 --to 2026-01-05 --parallel 4"
	lakeTables   = "/datasources/lake/lake-tables"
	scriptInput  = `{"input": {"order": [{"total": 2}]}}`
)

func startBackfill(b *testing.B, s *space) time.Duration {
	started := s.ask(b, "POST /backfills", `{"pipeline": {"id": "team002/lookup"}, "cron": "@daily", "from": "2026-01-01", "to": "2026-01-02"}`)
	return started.took + s.ask(b, "POST /backfills/"+started.Name+"/cancel", "{}").took
}

// receivePromotion is the next deployment's half: a new pipeline with its Endpoint, until it is released.
func receivePromotion(b *testing.B, s *space) time.Duration {
	var definition v1alpha1.PipelineDefinition
	body, name := editedBody(), fmt.Sprint("promoted", time.Now().UnixMicro())
	must(b, json.Unmarshal([]byte(body), &definition))
	const bundle = `{"releases": [{"kind": "Pipeline", "id": "team002/%[1]s", "version": 1, "hash": %[2]q, "definition": %[3]s}],
		"endpoints": [{"name": %[1]q, "path": "/team002/v1/%[1]s", "pipeline": {"id": "team002/%[1]s"}}]}`
	return s.ask(b, "POST /promotion/push", fmt.Sprintf(bundle, name, v1alpha1.Hash(&definition), body)).took
}

const newLakeTable = `"table": "fresh", "format": "csv", "location": "orders.csv"`

func unregisterTable(b *testing.B, s *space) time.Duration {
	return s.ask(b, "DELETE "+lakeTables+"/fresh", "").took
}

func registerTable(b *testing.B, s *space) time.Duration {
	return s.ask(b, "POST "+lakeTables, "{"+newLakeTable+"}").took + unregisterTable(b, s)
}

// agentRegisters is an author, so admission has to find that no release names the table.
func agentRegisters(b *testing.B, s *space) time.Duration {
	defer unregisterTable(b, s)
	return tool("lake_tables_register", `{"datasource": "lake", `+newLakeTable+"}")(b, s)
}

func createAndRevokeKey(b *testing.B, s *space) time.Duration {
	name := fmt.Sprint("bench-", time.Now().UnixNano())
	return s.ask(b, "POST /auth/api-keys", fmt.Sprintf(`{"name": %q, "kind": "api"}`, name)).took + s.ask(b, "DELETE /auth/api-keys/"+name, "").took
}
