// Package config holds the generated manifests, so that `dp dev` installs what the chart does.
package config

import "embed"

//go:generate go tool controller-gen rbac:roleName=datapipelines-manager webhook paths=../internal/... output:rbac:artifacts:config=rbac output:webhook:artifacts:config=webhook
//go:generate go run ../hack/roles rbac/workspace_roles.yaml ../docs/roles.md
//go:generate ../hack/manifests

// Manifests are the CRDs, the roles and the webhook configurations.
//
//go:embed crd/bases/*.yaml rbac/*.yaml webhook/*.yaml
var Manifests embed.FS
