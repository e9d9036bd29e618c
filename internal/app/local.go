package app

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/project"
)

// Invoker is what a surface calls: an App, or a Local.
type Invoker interface {
	Invoke(ctx context.Context, op *Operation, request Request, read func(input any) fault.Problems) (output any, err error)
}

// Local is what dp serve and dp mcp can do with a project on the user's own disk. It has a table of
// its own, in which People have the person's token, Programs are the other callers of REST, and
// Agents are all that come by MCP.
type Local struct {
	Live *project.Live
	// Folder is nil for manifests, which are only read.
	Folder   *project.Folder
	ReadOnly bool
}

// localCall is a request to a Local that is allowed.
type localCall struct {
	*Local
	Request
}

// byPerson reports whether the request came with the person's token, which alone names a user.
func (c *localCall) byPerson() bool { return c.Surface != v1alpha1.SurfaceMCP && c.User != "" }

type localOperation struct {
	*Operation
	run func(*localCall, context.Context, any) (any, error)
	// onFolder says that it needs a dbt project.
	onFolder bool
}

var localTable = map[string]*localOperation{}

// defineLocal adds an operation to the table of a Local.
func defineLocal[In, Out any](op Operation, run func(*localCall, context.Context, *In) (Out, error)) {
	op.Input, op.Output, op.Permission = reflect.TypeFor[In](), reflect.TypeFor[Out](), access.Permission{}
	localTable[op.Name] = &localOperation{
		Operation: &op, run: func(c *localCall, ctx context.Context, input any) (any, error) { return run(c, ctx, input.(*In)) },
	}
}

// defineOnFolder is defineLocal for what only a dbt project has.
func defineOnFolder[In, Out any](op Operation, run func(*localCall, context.Context, *In) (Out, error)) {
	defineLocal(op, run)
	localTable[op.Name].onFolder = true
}

// LocalOperations lists all that a Local may have, by name.
func LocalOperations() []*Operation { return (&Local{Folder: &project.Folder{}}).Operations() }

// Operations lists those that it has, by name.
func (l *Local) Operations() (operations []*Operation) {
	for _, name := range slices.Sorted(maps.Keys(localTable)) {
		if op := localTable[name]; l.Folder != nil || !op.onFolder {
			operations = append(operations, op.Operation)
		}
	}
	return operations
}

// Invoke runs one of its Operations.
func (l *Local) Invoke(ctx context.Context, op *Operation, request Request, read func(input any) fault.Problems) (output any, err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("%s panicked: %v", op.Name, panicked)
		}
		if fault.CodeOf(err) == fault.Internal && ctx.Err() == nil {
			slog.ErrorContext(ctx, "operation failed", "operation", op.Name, "error", err)
		}
	}()
	c, reach := &localCall{l, request}, Programs
	if request.Surface == v1alpha1.SurfaceMCP {
		reach = Agents
	} else if c.byPerson() {
		reach = People
	}
	switch {
	case op.Writes && l.ReadOnly:
		return nil, fault.ProjectReadOnly.Errorf("this server was started with --read-only")
	case op.Reach&reach == 0:
		return nil, fault.CredentialMissing.Errorf("%s takes a person's token: open the link that dp serve printed, or send its token as Authorization: Bearer", op.Name)
	}
	input := op.newInput()
	if err := fill(input, read); err != nil {
		return nil, err
	}
	return localTable[op.Name].run(c, ctx, input)
}
