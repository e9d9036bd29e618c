package app

import (
	"cmp"
	"context"
	"io/fs"
	"strings"

	"github.com/datapipelines-dev/datapipelines/docs"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// FirstPage is the agent's manual.
const FirstPage = "skill"

func init() {
	define(Operation{
		Name: "docs_list", Permission: access.ReadWorkspace, Reach: Agents,
		Summary: "List the pages of the manual.",
	}, func(*Call, context.Context, *Done) (List[ManualPage], error) {
		return List[ManualPage]{Items: Manual()}, nil
	})
	define(Operation{
		Name: "docs_get", Permission: access.ReadWorkspace, Reach: Agents,
		Summary: "Read a page of the manual. Without a name it is the guide for agents, which is to be read first.",
	}, func(_ *Call, _ context.Context, in *pageName) (ManualPage, error) {
		return ReadPage(cmp.Or(in.Name, FirstPage))
	})
}

type pageName struct {
	Name string `json:"name,omitempty" doc:"Such as kinds/pipeline." audit:"name"`
}

// ManualPage is one page of the manual.
type ManualPage struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	Text  string `json:"text,omitempty"`
}

// ReadPage finds a page by its name, with or without .md.
func ReadPage(name string) (ManualPage, error) {
	name = strings.TrimSuffix(name, ".md")
	text, err := docs.Pages.ReadFile(name + ".md")
	if err != nil {
		return ManualPage{}, fault.PageNotFound.Errorf("the manual has no page %q", fault.Cut(name, maxTarget))
	}
	title, _, _ := strings.Cut(string(text), "\n")
	return ManualPage{Name: name, Title: strings.TrimPrefix(title, "# "), Text: string(text)}, nil
}

// Manual lists the pages, without their text.
func Manual() (pages []ManualPage) {
	_ = fs.WalkDir(docs.Pages, ".", func(path string, _ fs.DirEntry, _ error) error { // It reads only memory.
		if page, err := ReadPage(path); err == nil {
			pages = append(pages, ManualPage{Name: page.Name, Title: page.Title})
		}
		return nil
	})
	return pages
}
