package app

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/access"
)

// Reach is a set of the kinds of credential. The empty one closes an operation to all.
type Reach uint8

// The kinds of credential that an operation may be open to.
const (
	People   Reach = 1 << iota // a session, over REST
	Programs                   // an api key, over REST
	Agents                     // an mcp key, over MCP
	Servers                    // a server key, over REST
	Embedded                   // a dashboard key, over REST

	// Clients are all who work in a workspace.
	Clients = People | Programs | Agents
)

func (r Reach) String() string {
	var kinds []string
	for i, kind := range []string{"person", string(access.KeyAPI), string(access.KeyMCP), string(access.KeyServer), string(access.KeyDashboard)} {
		if r&(1<<i) != 0 {
			kinds = append(kinds, kind)
		}
	}
	return strings.Join(kinds, ", ")
}

// ReachOf says which kind of credential an identity came with. No operation is open to an endpoint key.
func ReachOf(who access.Identity) Reach {
	if who.Key == nil {
		return People
	}
	return map[access.KeyKind]Reach{access.KeyAPI: Programs, access.KeyMCP: Agents, access.KeyServer: Servers, access.KeyDashboard: Embedded}[who.Key.Kind]
}

// Operation is one row of the table from which the REST routes, OpenAPI and the MCP tools all come.
type Operation struct {
	// Name is that of the tool, and OpenAPI's operationId.
	Name string
	// Route is a method and a path below /api/v1. A {wildcard} is a field of the input, and so is a
	// header that a field's header tag names. The other fields are the body of a POST or a PUT, and
	// otherwise the query.
	Route string
	// Summary is written for an agent that has nothing else to go by.
	Summary    string
	Permission access.Permission
	// Writes is true if it changes state.
	Writes bool
	Reach  Reach
	// Patient operations wait for a run, which has its own timeout, and so get none.
	Patient bool
	// Unplaced operations also answer a session that belongs to no workspace and names none.
	Unplaced bool
	// Definition is the type of the family's body, for an operation on a family.
	Definition reflect.Type

	Input, Output reflect.Type
	run           func(*Call, context.Context, any) (any, error)
}

//go:generate go run ../../hack/operations ../../docs/operations.md ../web/src/api/operations.gen.ts

var table []*Operation

// define adds an operation to the table. A file defines its own, in init.
func define[In, Out any](op Operation, run func(*Call, context.Context, *In) (Out, error)) {
	op.Input, op.Output = reflect.TypeFor[In](), reflect.TypeFor[Out]()
	op.run = func(c *Call, ctx context.Context, input any) (any, error) { return run(c, ctx, input.(*In)) }
	table = append(table, &op)
}

// Operations lists the table, by name.
func Operations() []*Operation {
	return slices.SortedFunc(slices.Values(table), func(a, b *Operation) int { return cmp.Compare(a.Name, b.Name) })
}

// newInput makes an empty input, with a body of the operation's family if it takes one.
func (op *Operation) newInput() any {
	input := reflect.New(op.Input)
	if body := input.Elem().FieldByName("Definition"); body.IsValid() {
		body.Set(reflect.New(op.Definition))
	}
	return input.Interface()
}

// Done is the output of an operation that has nothing to tell.
type Done struct{}
