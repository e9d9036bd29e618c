package api

import (
	"testing"

	. "github.com/onsi/gomega"
)

// These rows are as the first release wrote them, and never change. The key's hash is the Argon2
// reference implementation's of "password", with costs other than ours.
const storedRows = `
INSERT INTO keys VALUES ('pinned', :ws, 'pinned', '$argon2id$v=19$m=65536,t=2,p=1$c29tZXNhbHQ$CTFhFdXPJO1aFaMaO6Mm5c8y7cJHAph8ArZWb2GRPPc',
  format('{"id": "pinned", "name": "pinned", "kind": "api", "role": "author", "namespace": "%s", "workspaceUid": "%s", "datasources": ["db"],
    "attributes": {"customer": "42"}, "createdBy": "admin", "createdAt": "2026-01-31T08:05:00Z", "expiresAt": "2999-01-01T00:00:00Z"}', :'namespace', :ws)::json);
INSERT INTO sessions VALUES (sha256('dps_pinned'),
  format('{"user": "pinned", "uid": "7", "groups": ["system:masters"], "extra": {"scope": ["all"]}, "namespace": "%s", "workspace": "%s",
    "expiresAt": "2999-01-01T00:00:00Z"}', :'namespace', :ws)::json, '2999-01-01');
INSERT INTO facts (id, workspace, datasource, fact) VALUES ('pinned', :ws, 'db', '{"id": "pinned", "datasource": "db", "kind": "unit", "fact": "It is a switch.",
  "refs": [{"schema": "public", "table": "gate", "column": "open", "type": "boolean", "shape": "8a2618ea08aed892"}], "trust": "observed",
  "evidence": {"sql": "SELECT open FROM gate", "summary": "One row."}, "recordedBy": "author", "recordedAt": "2026-01-31T08:05:00Z"}');`

func TestKeysSessionsAndFactsThatWereStoredEarlierStillHold(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.recorded(`\set namespace ` + s.Namespace + storedRows)

	program := s.admin.with("Authorization", "Bearer dpk_pinned.password")
	s.Expect(program.must("GET /auth/me").text("key")).To(And(
		ContainSubstring(`"attributes":{"customer":"42"}`), ContainSubstring(`"datasources":["db"]`), ContainSubstring(`"expires_at":"2999-01-01T00:00:00Z"`)))
	s.Expect(s.admin.with("Authorization", "Bearer dps_pinned").must("GET /auth/me").text("workspace")).To(Equal(s.Namespace))
	fact := program.must("GET /datasources/db/tables/gate/columns").at("facts.0")
	s.Expect([]string{fact.text("trust"), fact.text("evidence.summary"), fact.text("recorded_by")}).To(Equal([]string{"observed", "One row.", "author"}))
}
