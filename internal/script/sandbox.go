package script

import (
	"errors"
	"fmt"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const maxCallDepth = 10_000

// sandbox is an interpreter that has the language's own objects, reject, and nothing else.
type sandbox struct {
	vm *goja.Runtime
	// These are taken before a script can replace them.
	plain                    *goja.Object
	parse, stringify, record goja.Callable
	// jsonata is the library's function, once it has been loaded.
	jsonata goja.Callable
}

// function is a compiled script.
type function func(input goja.Value) (goja.Value, error)

// rejection marks what reject returns, and holds its reason.
var rejection = goja.NewSymbol("rejection")

// JSON.stringify by itself would make null of what JSON cannot hold. An OBJECT that has such a
// member is refused. A rejected row may have been rejected for one, so there it becomes text.
const (
	recordedJSON = `(stringify => value => stringify(value, (key, member) =>
	typeof member === "number" && !isFinite(member) || typeof member === "bigint" ? String(member) : member
))(JSON.stringify)`
	exactJSON = `(stringify => value => stringify(value, (key, member) => {
	if (typeof member === "number" && !isFinite(member) || [Function, Map, Set, Promise].some(type => member instanceof type)) {
		throw new TypeError("JSON cannot hold " + (key || "it") + ", which is " + member)
	}
	return member
}))(JSON.stringify)`
)

func newSandbox(now time.Time) *sandbox {
	vm := goja.New()
	// A comment that names a source map would have the parser read that file.
	vm.SetParserOptions(parser.WithDisableSourceMaps)
	vm.SetMaxCallStackSize(maxCallDepth)
	vm.SetTimeSource(func() time.Time { return now })
	vm.SetRandSource(func() float64 { panic(vm.NewTypeError("a script has no randomness; take such a value as an input")) })
	_ = vm.Set("reject", func(reason, data goja.Value) goja.Value {
		marked := vm.NewObject()
		_, _ = marked.SetSymbol(rejection, orUndefined(reason)), marked.Set("data", orUndefined(data))
		return marked
	})
	builtIn := func(source string) goja.Callable {
		value, _ := vm.RunString(source) // The source is our own.
		call, _ := goja.AssertFunction(value)
		return call
	}
	return &sandbox{vm: vm, plain: vm.NewObject().Prototype(), parse: builtIn("JSON.parse"), stringify: builtIn(exactJSON), record: builtIn(recordedJSON)}
}

func orUndefined(value goja.Value) goja.Value {
	if value == nil {
		return goja.Undefined()
	}
	return value
}

func (s *sandbox) compile(language v1alpha1.Language, body string) (function, error) {
	if language == v1alpha1.JSONata {
		return s.compileJSONata(body)
	}
	// The body starts on the first line, so that a message gives its own line numbers.
	compiled, err := s.vm.RunScript("body", `(function main(input) { "use strict"; `+body+"\n})")
	if err != nil {
		return nil, thrown(err)
	}
	main, callable := goja.AssertFunction(compiled)
	if !callable {
		return nil, errors.New("it closes a brace that it has not opened")
	}
	return func(input goja.Value) (goja.Value, error) {
		result, err := main(goja.Undefined(), input)
		if err != nil {
			return nil, thrown(err)
		}
		if goja.IsUndefined(result) {
			return nil, errors.New("the script returned nothing; its body is that of main(input), and returns null for no row")
		}
		return result, nil
	}, nil
}

// thrown is the failure of a call that threw.
func thrown(err error) error {
	if _, deep := errors.AsType[*goja.StackOverflowError](err); deep {
		return fault.ScriptResourceLimit.Errorf("calls are nested more than %d deep", maxCallDepth)
	}
	exception, threw := errors.AsType[*goja.Exception](err)
	if !threw {
		return err
	}
	for _, frame := range exception.Stack() {
		if frame.SrcName() == "body" {
			return fmt.Errorf("line %d: %s", frame.Position().Line, said(exception.Value()))
		}
	}
	return errors.New(said(exception.Value()))
}

// said is the message of what was thrown. JSONata throws plain objects, with a code.
func said(value goja.Value) string {
	object, isObject := value.(*goja.Object)
	if !isObject || object.Get("code") == nil || object.Get("message") == nil {
		return value.String()
	}
	if position := object.Get("position"); position != nil && goja.IsNumber(position) {
		return fmt.Sprintf("%s at character %s: %s", object.Get("code"), position, object.Get("message"))
	}
	return fmt.Sprintf("%s: %s", object.Get("code"), object.Get("message"))
}

type member struct {
	name  string
	value goja.Value
}

func (s *sandbox) object(members []member) goja.Value {
	object := s.vm.NewObject()
	for _, member := range members {
		_ = object.Set(member.name, member.value) // A new object takes any member.
	}
	return object
}

// describe shows a value in a message.
func describe(value goja.Value) string {
	object, isObject := value.(*goja.Object)
	switch {
	case isObject && isArray(object):
		return "an array"
	case isObject:
		return "an object"
	case goja.IsString(value):
		return fmt.Sprintf("%q", fault.Cut(value.String(), 60))
	default:
		return fault.Cut(value.String(), 60)
	}
}

func isArray(object *goja.Object) bool { return object.ClassName() == "Array" }

func isNull(value goja.Value) bool {
	return value == nil || goja.IsNull(value) || goja.IsUndefined(value)
}
