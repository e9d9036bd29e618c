// Package docs holds the manual, so that the API can serve it to agents.
package docs

import "embed"

// Pages are the manual's, as Markdown. An agent starts with skill.md.
//
//go:embed *.md kinds/*.md
var Pages embed.FS
