// Package access says who someone is and what they may do. Kubernetes RBAC decides; this package
// holds the catalog of what there is to decide, from which the roles are generated.
package access

import (
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// Role is a set of permissions. Each role has all that those before it have.
type Role string

// The roles.
const (
	Viewer   Role = "viewer"
	Author   Role = "author"
	Releaser Role = "releaser"
	Admin    Role = "admin"
)

// Roles lists the roles, the least first.
var Roles = []Role{Viewer, Author, Releaser, Admin}

// Has reports whether the role has the permission.
func (r Role) Has(permission Permission) bool {
	return slices.Index(Roles, permission.Role) <= slices.Index(Roles, r)
}

// Permissions lists all that the role has.
func (r Role) Permissions() []Permission {
	return slices.DeleteFunc(Catalog(), func(permission Permission) bool { return !r.Has(permission) })
}

// Permission is one thing that someone may be allowed to do in a workspace.
type Permission struct {
	Name string
	// Role is the first that has it.
	Role Role
	// Meaning completes "may ...".
	Meaning string
	// Resource is in our API group. Those with a slash are known to RBAC only: no server has them.
	Resource string
	// Verbs are what a role is granted. Whoever has the first has the permission.
	Verbs []string
}

var (
	read  = []string{"get", "list", "watch"}
	write = []string{"create", "update", "patch", "delete", "deletecollection"}
)

var catalog []Permission

func define(name string, role Role, meaning, resource string, verbs ...string) Permission {
	permission := Permission{Name: name, Role: role, Meaning: meaning, Resource: resource, Verbs: verbs}
	catalog = append(catalog, permission)
	return permission
}

// The permissions that are not a family's.
var (
	ReadRuns        = define("execution.read", Viewer, "read Executions", "executions", read...)
	Run             = define("execution.run", Viewer, "run what is released and read-only, and cancel their own runs", "executions", write...)
	ReadDatasources = define("datasource.read", Viewer, "read Datasources", "datasources", read...)
	ReadWorkspace   = define("workspace.read", Viewer, "read the Workspace", "workspaces", read...)
	ReadRequests    = define("release_request.read", Viewer, "read ReleaseRequests", "releaserequests", read...)
	_               = define("login.create", Viewer, "sign in to the API with a kubeconfig, as dp does", "logins", "create")
	ReadFacts       = define("semantic.read", Viewer, "read learned facts", "datasources/facts", "get")
	ViewDashboards  = define("dashboard.execute", Viewer, "see released dashboards with their data, and evaluate released ParameterSets", "dashboards/runtime", "create")
	ReadSchedules   = define("schedule.read", Viewer, "read Schedules", "schedules", read...)
	ReadBackfills   = define("backfill.read", Viewer, "read Backfills", "backfills", read...)
	ReadLakeTables  = define("lake_table.read", Viewer, "read LakeTables", "laketables", read...)
	ReadEndpoints   = define("endpoint.read", Viewer, "read Endpoints", "endpoints", read...)

	WriteEndpoints   = define("endpoint.write", Author, "publish what is released and read-only, as Endpoints", "endpoints", write...)
	ManageLakeTables = define("lake_table.manage", Author, "register and unregister the tables of a lake", "laketables", write...)
	Introspect       = define("datasource.introspect", Author, "list a datasource's schemas, tables and columns", "datasources/catalog", "get")
	Probe            = define("datasource.sql_probe", Author, "preview a datasource's rows, and run read-only queries and checks on it", "datasources/probe", "create")
	WriteFacts       = define("semantic.write", Author, "record and retire learned facts", "datasources/facts", "create")
	RunDrafts        = define("execution.run_drafts", Author, "run drafts and rehearsals, and what writes only where drafts may", "executions/drafts", "create")
	FileRequests     = define("release_request.write", Author, "file and withdraw their own ReleaseRequests", "releaserequests", write...)

	RunWrites      = define("execution.run_writes", Releaser, "run what writes to a datasource", "executions/writes", "create")
	WriteSchedules = define("schedule.write", Releaser, "write, suspend, run and unblock Schedules, and cancel their runs", "schedules", write...)
	WriteBackfills = define("backfill.write", Releaser, "start and cancel Backfills", "backfills", write...)

	// Its verb is one that the garbage collector has on everything.
	ManageRuns       = define("execution.manage", Admin, "cancel and delete everyone's runs", "executions/others", "delete")
	ReadOthersRuns   = define("execution.read_others", Admin, "read everyone's results and probes", "executions/others", "get")
	ManageKeys       = define("key.manage", Admin, "make, list and revoke keys", "workspaces/keys", "create")
	WriteDatasources = define("datasource.write", Admin, "write Datasources", "datasources", write...)
	WriteWorkspace   = define("workspace.write", Admin, "write the Workspace", "workspaces", write...)
	ReadAudit        = define("audit.read", Admin, "read the audit log", "workspaces/audit", "get")
)

// Read is the permission to read a family's working copies and their history.
func Read(f v1alpha1.Family) Permission {
	return Permission{f.Prefix + ".read", Viewer, "read " + f.Kind + "s", f.Resource(), read}
}

// ReadVersions is the permission to read a family's versions.
func ReadVersions(f v1alpha1.Family) Permission {
	return Permission{f.Prefix + ".read_versions", Viewer, "read " + f.Kind + "Versions", f.VersionResource(), read}
}

// Write is the permission to write a family's drafts.
func Write(f v1alpha1.Family) Permission {
	return Permission{f.Prefix + ".write", Author, "write drafts of " + f.Kind + "s", f.Resource(), write}
}

// Release is the permission to decide what is live. It is the right to create the family's versions.
func Release(f v1alpha1.Family) Permission {
	return Permission{f.Prefix + ".release", Releaser, "release, discard, restore and switch " + f.Kind + "s", f.VersionResource(), write}
}

// Catalog lists every permission.
func Catalog() []Permission {
	var all []Permission
	for _, family := range v1alpha1.Families {
		all = append(all, Read(family), ReadVersions(family), Write(family), Release(family))
	}
	return append(all, catalog...)
}
