package manifest

import (
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/explain/pipelines"
)

// Contents is what there is to explain: each id's working copy, or else its highest version.
func (w *Workspace) Contents() pipelines.Contents {
	contents := pipelines.Contents{Name: w.namespace, Catalog: w, Settings: &w.settings().Spec, Files: map[v1alpha1.Object]string{}}
	var documents []*Document
	for _, document := range w.Documents() {
		if _, versioned := document.Object.(v1alpha1.Member); !versioned {
			documents = append(documents, document)
		}
	}
	for key := range w.bodies {
		if document, found := w.Find(v1alpha1.Pin{ID: key.id}.Ref(key.kind)); found {
			documents = append(documents, document)
		}
	}
	for _, document := range documents {
		contents.Objects, contents.Files[document.Object] = append(contents.Objects, document.Object), document.File
	}
	return contents
}

// Misread lists the files and the fields that could not be read, and so are missing from any Contents.
func (s *Set) Misread() []Problem {
	problems := slices.Clone(s.unreadable)
	for _, document := range s.Documents {
		for _, problem := range document.misread {
			problems = append(problems, document.locate(problem))
		}
	}
	return problems
}
