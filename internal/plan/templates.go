package plan

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

const maxImportDepth = 10

// Templates parses the templates of one catalog, each once.
type Templates struct {
	catalog Catalog
	parsed  map[v1alpha1.Ref]Pinned
	// inline are the nodes' own statements, by their imports and text.
	inline map[[2]string]Pinned
	// open are the templates whose imports are being followed, outermost first.
	open []v1alpha1.Ref
}

// Pinned is a template that a pin has led to.
type Pinned struct {
	*sqltext.Template
	Definition *v1alpha1.TemplateDefinition
	// depth is how many levels of imports lie below it.
	depth int
}

// NewTemplates starts with nothing parsed.
func NewTemplates(catalog Catalog) *Templates {
	return &Templates{catalog: catalog, parsed: map[v1alpha1.Ref]Pinned{}, inline: map[[2]string]Pinned{}}
}

// of returns a node's statement, pinned or its own, and the dialect of its source.
func (t *Templates) of(node *v1alpha1.Node) (*sqltext.Template, v1alpha1.Dialect, error) {
	dialect := v1alpha1.DuckDB
	if node.Source != v1alpha1.Scratch {
		spec, found := t.catalog.Datasource(node.Source)
		if !found {
			return nil, "", errNoDatasource(node.Source)
		}
		dialect = spec.Dialect.Syntax()
	}
	statement, err := t.Statement(node)
	return statement.Template, dialect, err
}

// Statement returns a node's statement, pinned or its own.
func (t *Templates) Statement(node *v1alpha1.Node) (Pinned, error) {
	if node.Template != nil {
		return t.Pinned(*node.Template)
	}
	key := [2]string{fmt.Sprint(node.Imports), node.SQL}
	if inline, done := t.inline[key]; done {
		return inline, nil
	}
	inline, err := t.parse("", &v1alpha1.TemplateDefinition{Body: node.SQL, Imports: node.Imports})
	if err == nil {
		t.inline[key] = inline
	}
	return inline, err
}

// Pinned returns the template that a pin means.
func (t *Templates) Pinned(pin v1alpha1.Pin) (Pinned, error) {
	ref := pin.Ref(v1alpha1.KindTemplate)
	if pinned, done := t.parsed[ref]; done {
		return pinned, nil
	}
	name := fmt.Sprintf("%s v%d", ref.ID, ref.Version)
	if slices.Contains(t.open, ref) {
		return Pinned{}, fault.ImportCycle.Errorf("%s, and so imports itself", name)
	}
	if len(t.open) > maxImportDepth {
		return Pinned{}, errTooDeep
	}
	found, exists := t.catalog.Definition(ref)
	if !exists {
		return Pinned{}, Missing(t.catalog, ref, fault.TemplateNotFound, fault.TemplateVersionNotFound)
	}
	definition := found.(*v1alpha1.TemplateDefinition)
	if definition.IsScript() {
		return Pinned{}, fault.ScriptTemplateType.Errorf("%s is a script, which only a node of type SCRIPT runs", ref.ID)
	}
	t.open = append(t.open, ref)
	pinned, err := t.parse(name, definition)
	t.open = t.open[:len(t.open)-1]
	if err != nil {
		return Pinned{}, fmt.Errorf("%s: %w", name, err)
	}
	t.parsed[ref] = pinned
	return pinned, nil
}

var errTooDeep = fault.ImportDepthExceeded.Errorf("imports are nested more than %d deep", maxImportDepth)

// Library returns the macro library that an import means.
func (t *Templates) Library(pin v1alpha1.Pin) (Pinned, error) {
	library, err := t.Pinned(pin)
	switch {
	case err != nil:
		return Pinned{}, err
	case !library.Definition.Library:
		return Pinned{}, fault.ImportNotLibrary.Errorf("%s is not a library; a library says library: true", pin.ID)
	case library.depth >= maxImportDepth:
		return Pinned{}, errTooDeep
	default:
		return library, nil
	}
}

func (t *Templates) parse(name string, definition *v1alpha1.TemplateDefinition) (Pinned, error) {
	parsed := Pinned{Definition: definition}
	libraries := make(map[string]*sqltext.Template, len(definition.Imports))
	for _, imported := range definition.Imports {
		library, err := t.Library(imported.Pin)
		if err != nil {
			return Pinned{}, err
		}
		libraries[Alias(imported)], parsed.depth = library.Template, max(parsed.depth, library.depth+1)
	}
	var err error
	parsed.Template, err = sqltext.Parse(name, definition.Body, libraries)
	return parsed, fault.TemplateSyntax.Default(err)
}

// Missing says why a pin leads nowhere.
func Missing(catalog Catalog, ref v1alpha1.Ref, noID, noVersion fault.Code) error {
	versions := catalog.Versions(ref.Kind, ref.ID)
	if len(versions) == 0 {
		return noID.Errorf("there is no %s %s", ref.Kind, ref.ID)
	}
	return noVersion.Errorf("%s has no version %d (it has %s)", ref.ID, ref.Version, ListVersions(versions))
}

// ListVersions spells sorted version numbers for a message: "1 to 3", or "1, 4".
func ListVersions(versions []int32) string {
	first, last := versions[0], versions[len(versions)-1]
	if len(versions) > 2 && int(last-first) == len(versions)-1 {
		return fmt.Sprintf("%d to %d", first, last)
	}
	spelled := make([]string, len(versions))
	for i, version := range versions {
		spelled[i] = strconv.Itoa(int(version))
	}
	return strings.Join(spelled, ", ")
}

// Alias is the name under which an import's macros are called.
func Alias(imported v1alpha1.Import) string {
	return cmp.Or(imported.Alias, path.Base(v1alpha1.ID(imported.ID)))
}
