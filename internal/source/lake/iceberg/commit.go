package iceberg

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strconv"
	"time"

	ice "github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/internal/source/lake/store"
)

// keptVersions is how many earlier metadata files one names.
const keptVersions = 100

var errOvertaken = errors.New("another commit came first")

// Commit makes the table's next version. When another writer has made that, it goes on from theirs,
// for as long as ctx lasts.
func (c *Change) Commit(ctx context.Context) error {
	for t, pause := c.base, 10*time.Millisecond; ; pause = min(2*pause, time.Second) {
		files := len(c.written)
		if err := c.attempt(ctx, t); !errors.Is(err, errOvertaken) {
			return err
		}
		for _, key := range c.written[files:] {
			_ = t.store.Remove(ctx, key) // No reader finds a file that is left.
		}
		c.written = c.written[:files]
		select {
		case <-time.After(rand.N(pause)):
		case <-ctx.Done():
			return source.Cause(ctx)
		}
		latest, err := Load(ctx, t.store, t.folder)
		if err != nil {
			return err
		}
		t = cmp.Or(latest, t)
		if err := t.Awaits(c.Receipt); err != nil {
			return err
		}
		if !c.fits(t) {
			return fault.WriteFailed.Errorf("another writer has just changed its columns or its partitions: run this again")
		}
	}
}

func (c *Change) attempt(ctx context.Context, t *Table) error {
	schema := c.schemaOver(t)
	s := snapshot{
		ID: rand.Int64(), SequenceNumber: t.LastSequenceNumber + 1, TimestampMs: max(time.Now().UnixMilli(), t.LastUpdatedMs),
		Summary: c.summary(t), SchemaID: schema.ID,
	}
	if t.current.ManifestList != "" {
		s.ParentID = &t.current.ID
	}
	if err := c.writeManifests(ctx, t, schema, &s); err != nil {
		return err
	}
	document, err := c.next(t, schema, s)
	if err != nil {
		return err
	}
	return c.publish(ctx, t, document)
}

func (c *Change) writeManifests(ctx context.Context, t *Table, schema *ice.Schema, s *snapshot) (err error) {
	var manifests []ice.ManifestFile
	if !c.Replace {
		if manifests, err = t.manifests(ctx); err != nil {
			return err
		}
	}
	if len(c.files) > 0 {
		entries := make([]ice.ManifestEntry, len(c.files))
		for i, file := range c.files {
			entries[i] = ice.NewManifestEntry(ice.EntryStatusADDED, &s.ID, nil, nil, file)
		}
		var content bytes.Buffer
		key, uri := t.place("metadata/" + uuid.NewString() + "-m0.avro")
		manifest, err := ice.WriteManifest(uri, &content, t.FormatVersion, *t.Spec(), schema, s.ID, entries)
		if err != nil {
			return fmt.Errorf("writing a manifest: %w", err)
		}
		manifests, c.written = slices.Insert(manifests, 0, manifest), append(c.written, key)
		if err := t.store.Put(ctx, key, bytes.NewReader(content.Bytes()), int64(content.Len())); err != nil {
			return err
		}
	}
	var list bytes.Buffer
	if err := ice.WriteManifestList(t.FormatVersion, &list, s.ID, s.ParentID, &s.SequenceNumber, 0, manifests); err != nil {
		return fmt.Errorf("writing a manifest list: %w", err)
	}
	key, uri := t.place(fmt.Sprintf("metadata/snap-%d-%s.avro", s.ID, uuid.NewString()))
	s.ManifestList, c.written = uri, append(c.written, key)
	return putExclusively(ctx, t.store, key, list.Bytes())
}

// putExclusively also proves that the store refuses to create a file twice. One that does not would
// let two commits both succeed, and lose the first.
func putExclusively(ctx context.Context, s store.Store, key string, content []byte) error {
	if err := s.Put(ctx, key, bytes.NewReader(content), int64(len(content))); err != nil {
		return err
	}
	switch err := s.Create(ctx, key, bytes.NewReader(content), int64(len(content))); {
	case err == nil:
		return fault.LakeWriteUnsupported.Errorf("the bucket's server ignores If-None-Match, without which two commits could overwrite each other")
	case errors.Is(err, fs.ErrExist):
		return nil
	default:
		return err
	}
}

func (c *Change) summary(t *Table) map[string]string {
	summary := map[string]string{"operation": "append"}
	if c.Replace {
		summary["operation"] = "overwrite"
	}
	if c.Receipt != nil {
		summary[ledgerKey(c.Receipt)] = c.Receipt.Fingerprint
	}
	added := map[string]int64{"data-files": int64(len(c.files)), "records": 0, "files-size": 0, "delete-files": 0, "position-deletes": 0, "equality-deletes": 0}
	for _, file := range c.files {
		added["records"] += file.Count()
		added["files-size"] += file.FileSizeBytes()
	}
	for name, count := range added {
		if count > 0 {
			summary["added-"+name] = strconv.FormatInt(count, 10)
		}
		if before, err := strconv.ParseInt(t.current.Summary["total-"+name], 10, 64); c.Replace || t.current.ManifestList == "" {
			summary["total-"+name] = strconv.FormatInt(count, 10)
		} else if err == nil {
			summary["total-"+name] = strconv.FormatInt(before+count, 10)
		}
	}
	return summary
}

// next is the metadata of the version after t.
func (c *Change) next(t *Table, schema *ice.Schema, s snapshot) ([]byte, error) {
	m := t.metadata
	m.LastSequenceNumber, m.LastUpdatedMs, m.CurrentSnapshotID = s.SequenceNumber, s.TimestampMs, &s.ID
	if schema.ID != m.CurrentSchemaID {
		m.Schemas, m.CurrentSchemaID, m.LastColumnID = append(slices.Clip(m.Schemas), schema), schema.ID, max(m.LastColumnID, schema.HighestFieldID())
	}
	m.Snapshots = append(slices.Clip(m.Snapshots), encoded(s))
	m.SnapshotLog = append(slices.Clip(m.SnapshotLog), encoded(map[string]int64{"snapshot-id": s.ID, "timestamp-ms": s.TimestampMs}))
	m.MetadataLog = append([]json.RawMessage{}, m.MetadataLog[max(len(m.MetadataLog)+1-keptVersions, 0):]...)
	if t.key != "" {
		_, uri := t.place("metadata/" + path.Base(t.key))
		m.MetadataLog = append(m.MetadataLog, encoded(map[string]any{"metadata-file": uri, "timestamp-ms": t.LastUpdatedMs}))
	}
	m.Refs = with(m.Refs, "main", with(with(m.Refs["main"], "type", encoded("branch")), "snapshot-id", encoded(s.ID)))
	if c.Receipt != nil {
		m.Properties = with(m.Properties, ledgerKey(c.Receipt), c.Receipt.Fingerprint)
	}
	document := maps.Clone(t.document)
	known, err := json.Marshal(m)
	if err == nil {
		err = json.Unmarshal(known, &document)
	}
	if err != nil {
		return nil, fmt.Errorf("writing the table's metadata: %w", err)
	}
	return json.Marshal(document)
}

// with is a copy of a map, with one more entry.
func with[V any](entries map[string]V, key string, value V) map[string]V {
	copied := make(map[string]V, len(entries)+1)
	maps.Copy(copied, entries)
	copied[key] = value
	return copied
}

// encoded takes only texts and numbers.
func encoded(value any) json.RawMessage {
	raw, _ := json.Marshal(value)
	return raw
}

// publish is the commit. Whatever the store answers, the file itself tells whose it was: a request
// that is repeated after a lost answer is refused on account of its own first try.
func (c *Change) publish(ctx context.Context, t *Table, document []byte) error {
	if ctx.Err() != nil {
		return source.Cause(ctx)
	}
	ctx, cancel := source.Linger(ctx)
	defer cancel()
	key := versionKey(t.folder, t.version+1)
	if refusal := t.store.Create(ctx, key, bytes.NewReader(document), int64(len(document))); refusal != nil {
		switch found, err := store.ReadAll(ctx, t.store, key); {
		case err == nil && bytes.Equal(found, document):
		case err == nil:
			return errOvertaken
		default:
			c.written = nil
			return source.OutcomeUnknown(refusal)
		}
	}
	c.written = nil
	t.hint(ctx, t.version+1)
	return nil
}

// hint tells other programs the latest version. If a later commit's hint may have been overwritten,
// it is written again.
func (t *Table) hint(ctx context.Context, version int) {
	for hinted := 0; version > hinted; version, _ = latestVersion(ctx, t.store, t.folder) {
		hinted = version
		text := []byte(strconv.Itoa(version))
		_ = t.store.Put(ctx, path.Join(t.folder, hintFile), bytes.NewReader(text), int64(len(text))) // The commit stands without it.
	}
}
