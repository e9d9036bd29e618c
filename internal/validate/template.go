package validate

import (
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

const maxImports = 50

func (v *validator) template(path string, definition *v1alpha1.TemplateDefinition) {
	v.prose(path, definition.DisplayName, definition.Description)
	if definition.Type != "" && !oneOf(v, fault.FieldInvalid, path+".type", definition.Type, v1alpha1.SQL, v1alpha1.JSONata, v1alpha1.JavaScript) {
		return
	}
	if definition.IsScript() {
		v.script(path, definition)
		return
	}
	if !definition.Contract.IsZero() || len(definition.Invariants)+len(definition.Tests) > 0 {
		v.refuse(fault.FieldInvalid, path+".type", "contract, invariants and tests are a script's; say type: javascript or jsonata")
		return
	}
	dialects := v1alpha1.Syntaxes
	if definition.Dialect != "" && oneOf(v, fault.DialectInvalid, path+".dialect", definition.Dialect, v1alpha1.Syntaxes...) {
		dialects = []v1alpha1.Dialect{definition.Dialect}
	}
	parsed, ok := v.body(path, "body", definition.Body, definition.Imports)
	switch {
	case !ok:
	case definition.Library && !parsed.own.HasMacros():
		v.refuse(fault.LibraryInvalid, parsed.path, `a library needs at least one {{ define "name" }}`)
	case definition.Library && parsed.own.HasStatement():
		v.refuse(fault.LibraryInvalid, parsed.path, "a library holds only macros and comments; move the statement to a template that imports it")
	case definition.Library:
	case !parsed.own.HasStatement():
		v.refuse(fault.StatementInvalid, parsed.path, "there is no statement; a template of macros says library: true")
	default:
		// The parameters' types are a pipeline's to declare, so only the SQL that comes out is judged.
		parsed.dialects = dialects
		v.renderFailure(parsed, render(parsed, nil).failure)
	}
}

// body is SQL that is ready to be rendered.
type body struct {
	path string
	// own has no libraries linked, so that its problems are the document's own. It is nil for a
	// pinned template.
	own *sqltext.Template
	// whole has them all. It is nil when one is not at hand.
	whole *sqltext.Template
	// dependent is true when another object has a part in whole.
	dependent bool
	// dialects are those that it may be written in. A problem counts only if it holds for all.
	dialects []v1alpha1.Dialect
}

// body parses the SQL in a field of the document, with the imports that stand beside it.
func (v *validator) body(parent, field, sql string, imports []v1alpha1.Import) (body, bool) {
	parsed := body{path: parent + "." + field, dependent: len(imports) > 0}
	absent, libraries := v.imports(parent+".imports", imports)
	if strings.TrimSpace(sql) == "" {
		v.refuse(fault.StatementMissing, parsed.path, "it is empty")
		return parsed, false
	}
	v.portable(parsed.path, sql, inText)
	var err error
	if parsed.own, err = sqltext.Parse("", sql, absent); err != nil {
		v.refuse(fault.TemplateSyntax, parsed.path, "%v", err)
		return parsed, false
	}
	if len(imports) == 0 {
		parsed.whole = parsed.own
	} else if len(libraries) == len(imports) {
		if parsed.whole, err = sqltext.Parse("", sql, libraries); err != nil {
			v.report(true, fault.TemplateSyntax, parsed.path, "%v", err)
		}
	}
	return parsed, true
}

// imports returns every alias with no library, and the aliases whose libraries are at hand.
func (v *validator) imports(path string, imports []v1alpha1.Import) (absent, libraries map[string]*sqltext.Template) {
	absent, libraries = map[string]*sqltext.Template{}, map[string]*sqltext.Template{}
	if len(imports) > maxImports {
		v.refuse(fault.FieldInvalid, path, "there are %d imports; the most is %d", len(imports), maxImports)
		imports = imports[:maxImports]
	}
	for i, imported := range imports {
		at, alias := item(path, i), plan.Alias(imported)
		_, taken := absent[alias]
		absent[alias] = nil
		switch {
		case !v.pin(at, imported.Pin):
		case !identifierPattern.MatchString(alias):
			v.refuse(fault.AliasInvalid, at+".alias", "%q is not 1 to 63 lowercase letters, digits and underscores", alias)
		case taken:
			v.refuse(fault.AliasInvalid, at+".alias", "another import is already called %s; give this one an alias", alias)
		default:
			if library, err := v.templates.Library(imported.Pin); err != nil {
				v.report(true, fault.CodeOf(err), at, "%v", err)
			} else {
				libraries[alias] = library.Template
			}
		}
	}
	return absent, libraries
}

// pinned finds the template that a node pins.
func (v *validator) pinned(path string, pin v1alpha1.Pin, dialects []v1alpha1.Dialect) (body, bool) {
	if !v.pin(path, pin) {
		return body{}, false
	}
	pinned, err := v.templates.Pinned(pin)
	switch {
	case err != nil:
	case pinned.Definition.Library:
		err = fault.LibraryInvalid.Errorf("%s is a library, which has no statement to run", pin.ID)
	case pinned.Definition.Dialect == "":
	case len(dialects) == 1 && dialects[0] != pinned.Definition.Dialect:
		err = fault.TemplateDialectMismatch.Errorf("%s is written for %s, and the node's source is %s", pin.ID, pinned.Definition.Dialect, dialects[0])
	default:
		dialects = []v1alpha1.Dialect{pinned.Definition.Dialect}
	}
	if err != nil {
		v.report(true, fault.CodeOf(err), path, "%v", err)
	}
	return body{path: path, whole: pinned.Template, dependent: true, dialects: dialects}, err == nil
}
