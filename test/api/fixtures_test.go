package api

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/remote"
	"github.com/datapipelines-dev/datapipelines/test/harness"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

// site is a workspace with a PostgreSQL database, db. Its function pass() returns only while the gate is open.
type site struct {
	*harness.User
	*WithT
	t     *testing.T
	db    servers.Database
	admin caller
}

const siteSchema = `
CREATE TABLE orders (id int PRIMARY KEY, region text NOT NULL, total numeric(20,2));
INSERT INTO orders VALUES (1, 'north', 10.50), (2, 'south', 20.25), (3, 'north', 123456789012345678.91);
CREATE TABLE gate (open bool);
INSERT INTO gate VALUES (false);
CREATE FUNCTION pass() RETURNS int VOLATILE LANGUAGE plpgsql AS
$$ BEGIN WHILE NOT (SELECT open FROM gate) LOOP PERFORM pg_sleep(0.02); END LOOP; RETURN 1; END $$;`

const siteManifests = `
apiVersion: datapipelines.dev/v1alpha1
kind: Datasource
metadata: {name: db}
spec: {dialect: postgres, urlSecretRef: {name: db, key: uri}}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: sales.by-id}
spec:
  release: {version: 1}
  parameters: {least: {type: INTEGER, default: 1}}
  nodes:
    - {id: fetch, type: DQL, source: db, sql: "SELECT * FROM orders WHERE id >= :least", output: {target: tempdb, table: orders}}
    - {id: report, type: DQL, source: tempdb, sql: "SELECT id, total FROM orders ORDER BY id", dependsOn: [fetch]}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: test.gated}
spec:
  release: {version: 1}
  nodes:
    - {id: first, type: DQL, source: db, sql: SELECT 1 AS n, output: {target: tempdb, table: first}}
    - {id: wait, type: DQL, source: db, sql: SELECT pass() AS passed, dependsOn: [first]}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: test.broken}
spec:
  nodes: [{id: divide, type: DQL, source: db, sql: SELECT 1 / 0 AS n}]
`

func newSite(t *testing.T) *site {
	t.Helper()
	s := newEmptySite(t)
	s.db = servers.Postgres.New(t)
	s.db.Run(t, siteSchema)
	s.Secret("db", s.db.URL)
	s.MustApply(siteManifests)
	printed, err := s.Kubectl("", "wait", "--for=condition=Ready", "--timeout=1m", "pipelines", "--all")
	s.Expect(err).NotTo(HaveOccurred(), printed)
	return s
}

func newEmptySite(t *testing.T) *site {
	t.Helper()
	s := &site{User: harness.NewNamespace(t), WithT: NewWithT(t), t: t}
	// A name of its own keeps each site's requests from counting against another's rate.
	s.admin = s.signIn(s.As("admin-of-"+s.Namespace, "datapipelines-admin"))
	return s
}

func (s *site) openGate() { s.db.Run(s.t, "UPDATE gate SET open = true") }

func (s *site) signIn(user *harness.User) caller {
	s.t.Helper()
	api, err := remote.SignIn(s.t.Context(), remote.Login{Cluster: user, Config: user.Config, Namespace: user.Namespace})
	s.Expect(err).NotTo(HaveOccurred())
	return caller{t: s.t, url: api.URL, header: map[string]string{"Authorization": "Bearer " + api.Session.Token}}
}

func (s *site) person(role string) caller {
	s.t.Helper()
	return s.signIn(s.As(role, "datapipelines-"+role))
}

// key makes a key with the fields given beside its name, and returns its secret too.
func (s *site) key(name, fields string) (caller, string) {
	s.t.Helper()
	secret := s.admin.must("POST /auth/api-keys", `{"name": %q, %s}`, name, fields).text("key")
	return s.admin.with("Authorization", "Bearer "+secret), secret
}

func manifest(kind, name, spec string) string {
	return fmt.Sprintf("apiVersion: datapipelines.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: %s\n", kind, name, spec)
}

// dp runs a command, and returns its standard output, its standard error and its exit status.
func dp(t *testing.T, user *harness.User, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	var out, errs bytes.Buffer
	cmd := user.Command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	if exit, failed := errors.AsType[*exec.ExitError](cmd.Run()); failed {
		status = exit.ExitCode()
	}
	return out.String(), errs.String(), status
}

func (s *site) dp(args ...string) string {
	s.t.Helper()
	stdout, stderr, status := dp(s.t, s.User, args...)
	s.Expect(status).To(BeZero(), stderr)
	return stdout
}

// caller speaks plain HTTP, and knows nothing of the server's types.
type caller struct {
	t      *testing.T
	url    string
	header map[string]string
}

func (c caller) with(name, value string) caller {
	header := map[string]string{name: value}
	for other, value := range c.header {
		if other != name {
			header[other] = value
		}
	}
	c.header = header
	return c
}

// open sends a request to a route such as "GET /executions". Two slashes put the path outside /api/v1.
func (c caller) open(route, body string) *http.Response {
	c.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	path = strings.TrimPrefix("/api/v1"+path, "/api/v1//")
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+"/"+strings.TrimPrefix(path, "/"), strings.NewReader(body))
	NewWithT(c.t).Expect(err).NotTo(HaveOccurred())
	for name, value := range c.header {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(request)
	NewWithT(c.t).Expect(err).NotTo(HaveOccurred())
	return response
}

type answer struct {
	Status int
	Header http.Header
	Body   string
	// Code is the failure's, and tree is the data or the failure.
	Code string
	tree
}

func (c caller) call(route string, body ...any) answer {
	c.t.Helper()
	var text string
	if len(body) > 0 {
		text = fmt.Sprintf(body[0].(string), body[1:]...)
	}
	response := c.open(route, text)
	defer response.Body.Close()
	read, err := io.ReadAll(response.Body)
	NewWithT(c.t).Expect(err).NotTo(HaveOccurred())
	envelope := parse(string(read))
	a := answer{Status: response.StatusCode, Header: response.Header, Body: string(read), tree: envelope.at("data")}
	if a.Code = envelope.text("error.code"); a.Code != "" {
		a.tree = envelope.at("error")
	}
	return a
}

func (c caller) must(route string, body ...any) answer {
	c.t.Helper()
	a := c.call(route, body...)
	NewWithT(c.t).Expect(a.Status).To(Equal(http.StatusOK), "%s: %s", route, a.Body)
	return a
}

func refused(status int, code string) OmegaMatcher {
	return WithTransform(func(a answer) string { return fmt.Sprint(a.Status, " ", a.Code, " ", a.Body) }, HavePrefix("%d %s ", status, code))
}

// tree is decoded JSON, with its numbers as they were written.
type tree struct{ value any }

func parse(text string) (t tree) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&t.value) // What is not JSON has no members.
	return t
}

// at follows a path such as items.0.id. A * gives a list of what follows it in each item.
func (t tree) at(path string) tree {
	if path == "" {
		return t
	}
	step, rest, _ := strings.Cut(path, ".")
	list, _ := t.value.([]any)
	if step == "*" {
		each := []any{}
		for _, item := range list {
			each = append(each, tree{item}.at(rest).value)
		}
		return tree{each}
	}
	object, _ := t.value.(map[string]any)
	next := object[step]
	for i, item := range list {
		if fmt.Sprint(i) == step {
			next = item
		}
	}
	return tree{next}.at(rest)
}

// text is a string as it is, nothing as "", and any other value as JSON.
func (t tree) text(path string) string {
	switch value := t.at(path).value.(type) {
	case nil:
		return ""
	case string:
		return value
	default:
		text, _ := json.Marshal(value)
		return string(text)
	}
}

type event struct {
	ID, Type string
	tree
}

// stream is an answer of server-sent events.
type stream struct {
	io.Closer
	run      string
	lines    *bufio.Reader
	comments int
}

func (c caller) stream(route, body string) *stream {
	c.t.Helper()
	response := c.open(route, body)
	c.t.Cleanup(func() { response.Body.Close() })
	NewWithT(c.t).Expect(response).To(HaveHTTPStatus(http.StatusOK))
	return &stream{Closer: response.Body, run: response.Header.Get("DP-Execution-Id"), lines: bufio.NewReader(response.Body)}
}

// until reads events up to the first that is wanted, or to the stream's end.
func (s *stream) until(wanted func(event) bool) (events []event) {
	for next := (event{}); ; {
		line, err := s.lines.ReadString('\n')
		if err != nil {
			return events
		}
		switch field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); {
		case field == "id":
			next.ID = value
		case field == "event":
			next.Type = value
		case field == "data":
			next.tree = parse(value)
		case value != "":
			s.comments++
		case next.Type != "":
			if events = append(events, next); wanted(next) {
				return events
			}
			next = event{}
		}
	}
}

func (s *stream) rest() []event { return s.until(func(event) bool { return false }) }

func atGate(e event) bool { return e.Type == "node_started" && e.text("node.id") == "wait" }

// story lists the events' types and nodes, without the samples of progress.
func story(events []event) (lines []string) {
	for _, e := range events {
		if e.Type != "node_progress" {
			lines = append(lines, strings.TrimSpace(e.Type+" "+e.text("node.id")))
		}
	}
	return lines
}
