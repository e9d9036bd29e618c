// Package iceberg reads and changes Iceberg tables that need no catalog: a commit makes the next of
// metadata/v1.metadata.json, v2 and so on, which only one writer can do.
//
// Schemas, partitions and manifests are iceberg-go's. Its table package is left out, because it
// would add a tenth of a second and 30 MB of heap to the start of every dp process.
package iceberg

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	ice "github.com/apache/iceberg-go"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source/lake/store"
)

// Table is one version of a table.
type Table struct {
	store store.Store
	// folder is the table's, and key its metadata file's. A table that is yet to be made has no key.
	folder, key string
	// version is 0 for that too, and for a table that is read at a given metadata file.
	version int
	metadata
	// document has all of the metadata, so that a commit keeps what it does not know.
	document map[string]json.RawMessage
	current  snapshot
}

type metadata struct {
	FormatVersion      int                 `json:"format-version"`
	UUID               string              `json:"table-uuid"`
	Location           string              `json:"location"`
	LastSequenceNumber int64               `json:"last-sequence-number"`
	LastUpdatedMs      int64               `json:"last-updated-ms"`
	LastColumnID       int                 `json:"last-column-id"`
	Schemas            []*ice.Schema       `json:"schemas"`
	CurrentSchemaID    int                 `json:"current-schema-id"`
	Specs              []ice.PartitionSpec `json:"partition-specs"`
	DefaultSpecID      int                 `json:"default-spec-id"`
	LastPartitionID    int                 `json:"last-partition-id"`
	Properties         map[string]string   `json:"properties,omitempty"`
	CurrentSnapshotID  *int64              `json:"current-snapshot-id"`
	Snapshots          []json.RawMessage   `json:"snapshots"`
	SnapshotLog        []json.RawMessage   `json:"snapshot-log"`
	MetadataLog        []json.RawMessage   `json:"metadata-log"`
	Refs               map[string]jsonMap  `json:"refs"`
}

type jsonMap = map[string]json.RawMessage

type snapshot struct {
	ID             int64             `json:"snapshot-id"`
	ParentID       *int64            `json:"parent-snapshot-id,omitempty"`
	SequenceNumber int64             `json:"sequence-number"`
	TimestampMs    int64             `json:"timestamp-ms"`
	ManifestList   string            `json:"manifest-list"`
	Summary        map[string]string `json:"summary"`
	SchemaID       int               `json:"schema-id"`
}

const metadataSuffix, hintFile = ".metadata.json", "metadata/version-hint.text"

func versionKey(folder string, version int) string {
	return path.Join(folder, "metadata", fmt.Sprintf("v%d%s", version, metadataSuffix))
}

// Load reads the table at a folder or a metadata file. It is nil if the folder has none.
func Load(ctx context.Context, s store.Store, location string) (t *Table, err error) {
	t = &Table{store: s, folder: path.Dir(path.Dir(location)), key: location}
	if !strings.HasSuffix(location, metadataSuffix) {
		if t.version, err = latestVersion(ctx, s, location); t.version == 0 {
			return nil, err
		}
		t.folder, t.key = location, versionKey(location, t.version)
	}
	content, err := store.ReadAll(ctx, s, t.key)
	if err != nil {
		return nil, err
	}
	if err := t.decode(content); err != nil {
		return nil, fault.LakeTableUnavailable.Errorf("%s cannot be read as Iceberg metadata: %w", t.key, err)
	}
	return t, nil
}

func (t *Table) decode(content []byte) error {
	if err := errors.Join(json.Unmarshal(content, &t.metadata), json.Unmarshal(content, &t.document)); err != nil {
		return err
	}
	if t.FormatVersion < 1 || t.FormatVersion > 3 || t.Schema() == nil || t.spec(t.DefaultSpecID) == nil {
		return errors.New("it needs a format-version from 1 to 3, schemas and partition-specs")
	}
	if t.CurrentSnapshotID == nil || *t.CurrentSnapshotID == -1 {
		return nil
	}
	for _, raw := range slices.Backward(t.Snapshots) {
		var s snapshot
		if json.Unmarshal(raw, &s) == nil && s.ID == *t.CurrentSnapshotID && s.ManifestList != "" {
			t.current = s
			return nil
		}
	}
	return errors.New("its current snapshot has no manifest list")
}

// latestVersion starts from the hint, which may lag behind or be missing.
func latestVersion(ctx context.Context, s store.Store, folder string) (int, error) {
	hint, err := store.ReadAll(ctx, s, path.Join(folder, hintFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	hinted, _ := strconv.Atoi(strings.TrimSpace(string(hint)))
	for version := hinted; version > 0; version++ {
		switch _, err := s.Stat(ctx, versionKey(folder, version)); {
		case err == nil:
		case !errors.Is(err, fs.ErrNotExist):
			return 0, err
		case version > hinted:
			return version - 1, nil
		default:
			return listVersions(ctx, s, folder)
		}
	}
	return listVersions(ctx, s, folder)
}

var versionName = regexp.MustCompile(`^v(\d+)\.metadata\.json$`)

// listVersions does not guess among the files of a catalog: the newest may be a commit that failed.
func listVersions(ctx context.Context, s store.Store, folder string) (latest int, err error) {
	objects, err := s.List(ctx, path.Join(folder, "metadata"))
	other := ""
	for _, object := range objects {
		if named := versionName.FindStringSubmatch(path.Base(object.Key)); named != nil {
			version, _ := strconv.Atoi(named[1])
			latest = max(latest, version)
		} else if strings.HasSuffix(object.Key, metadataSuffix) {
			other = object.Key
		}
	}
	if other != "" {
		return 0, fault.LakeTableUnavailable.Errorf("%s is kept by a catalog, which alone knows its current version: give a metadata file as its location, such as %s", folder, other)
	}
	return latest, err
}

// Schema is the current one.
func (t *Table) Schema() *ice.Schema {
	at := slices.IndexFunc(t.Schemas, func(s *ice.Schema) bool { return s != nil && s.ID == t.CurrentSchemaID })
	if at < 0 {
		return nil
	}
	return t.Schemas[at]
}

// Spec is how new files are partitioned.
func (t *Table) Spec() *ice.PartitionSpec { return t.spec(t.DefaultSpecID) }

func (t *Table) spec(id int) *ice.PartitionSpec {
	for i := range t.Specs {
		if t.Specs[i].ID() == id {
			return &t.Specs[i]
		}
	}
	return nil
}

// Size is what the current snapshot says of itself, as numbers in text. Either may be empty.
func (t *Table) Size() (rows, bytes string) {
	return t.current.Summary["total-records"], t.current.Summary["total-files-size"]
}

// MappedID is the field that a column of a file without field ids stands for, or 0.
func (t *Table) MappedID() func(name string) int {
	var mapping ice.NameMapping
	_ = json.Unmarshal([]byte(t.Properties["schema.name-mapping.default"]), &mapping) // Most tables have none.
	return func(name string) int {
		for _, field := range mapping {
			if field.FieldID != nil && slices.Contains(field.Names, name) {
				return *field.FieldID
			}
		}
		return 0
	}
}

// keyOf finds a file that the metadata names. One within the table's folder is found there even if
// the folder has moved, or is mounted elsewhere.
func (t *Table) keyOf(uri string) (string, error) {
	lake, err := t.store.URI(".")
	if err != nil {
		return "", err
	}
	for _, known := range [][2]string{{t.Location, t.folder}, {lake, "."}} {
		if below, within := store.Below(withoutScheme(known[0]), withoutScheme(uri)); within && fs.ValidPath(below) {
			return path.Join(known[1], below), nil
		}
	}
	return "", fault.LakeTableUnavailable.Errorf("its file %s lies outside the lake", uri)
}

var scheme = regexp.MustCompile(`^(s3[an]?://|file:(//)?)`)

func withoutScheme(uri string) string {
	return strings.TrimRight(scheme.ReplaceAllString(uri, ""), "/")
}

// place gives a new file of the table its two names.
func (t *Table) place(below string) (key, uri string) {
	return path.Join(t.folder, below), strings.TrimRight(t.Location, "/") + "/" + below
}
