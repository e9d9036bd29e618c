package v1alpha1

import (
	"fmt"
	"strconv"
	"strings"
)

var (
	toName = strings.NewReplacer("/", ".", "_", "-")
	toID   = strings.NewReplacer(".", "/", "-", "_")
)

// ObjectName spells an id as an object's name: finance/daily_revenue becomes finance.daily-revenue.
// It accepts either spelling.
func ObjectName(id string) string { return toName.Replace(id) }

// ID spells an object's name as an id: finance.daily-revenue becomes finance/daily_revenue.
// It accepts either spelling.
func ID(name string) string { return toID.Replace(name) }

// VersionName is the name of the object that holds one version of an id.
func VersionName(id string, version int32) string {
	return ObjectName(id) + ".v" + strconv.Itoa(int(version))
}

// Pin names one version of another definition. It never moves by itself.
type Pin struct {
	// ID is the definition's path, such as finance/revenue/fetch_orders, or its object name.
	ID string `json:"id,omitempty"`
	// Version is its number, from 1.
	Version int32 `json:"version,omitempty"`
}

// Ref is a pin together with the family that it points into.
type Ref struct {
	// Kind is the kind of the family's working copy, such as Template.
	Kind string `json:"kind,omitempty"`
	Pin  `json:",inline"`
}

// Ref places the pin in a family. Refs to the same version are equal, however the id was spelled.
func (p Pin) Ref(kind string) Ref {
	return Ref{Kind: kind, Pin: Pin{ID: ID(p.ID), Version: p.Version}}
}

func (r Ref) String() string { return fmt.Sprintf("%s %s v%d", r.Kind, r.ID, r.Version) }
