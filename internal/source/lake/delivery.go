package lake

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/internal/source/lake/store"
)

// closer is the file that a sender writes last.
const closer = "_done"

// delivery is a closed folder of a feed.
type delivery struct {
	source.Receipt
	feed   *v1alpha1.LakeTableSpec
	folder string
	files  []store.Object
	// lines has each file's name, size and digest.
	lines [][]string
	table *table
}

func (l *Lake) receive(ctx context.Context, named v1alpha1.Delivery) (*delivery, error) {
	feed, err := l.find(named.Feed)
	switch {
	case err != nil:
		return nil, err
	case !feed.Feed:
		return nil, fault.DeliveryInvalid.Errorf("%s is a table, not a feed: a feed's LakeTable has feed: true", feed.Table)
	case !v1alpha1.IsDeliveryID(named.ID):
		return nil, fault.DeliveryMalformed.Errorf("%q is not a delivery's id, which is a folder's name of letters, digits and _ . : = + -", fault.Cut(named.ID, 80))
	}
	d := &delivery{feed: feed, folder: path.Join(feed.Location, named.ID)}
	d.Feed, d.ID = feed.Table, named.ID
	if d.files, err = d.list(ctx, l.store); err != nil {
		return nil, err
	}
	// Tables keep fingerprints for good, so how one is made never changes.
	fingerprint, found := sha256.New(), &listing{spec: feed, delivered: true}
	for _, file := range d.files {
		digest, err := l.store.Digest(ctx, file)
		if err != nil {
			return nil, err
		}
		name, _ := store.Below(d.folder, file.Key)
		fmt.Fprintf(fingerprint, "%s\x00%d\x00%s\x00", name, file.Size, digest)
		d.lines = append(d.lines, []string{name, strconv.FormatInt(file.Size, 10), digest})
	}
	if err := found.take(d.folder, d.files); err != nil {
		return nil, err
	}
	d.Fingerprint, d.table = hex.EncodeToString(fingerprint.Sum(nil)), &table{name: v1alpha1.DeliveryRows, format: formatOf(found)}
	return d, nil
}

// list looks for the closer first. A listing takes time, and could have the closer but miss a file
// that came just before it.
func (d *delivery) list(ctx context.Context, s store.Store) (files []store.Object, err error) {
	if _, err := s.Stat(ctx, path.Join(d.folder, closer)); fault.CodeOf(err) == fault.LakeTableUnavailable {
		return nil, fault.DeliveryNotClosed.Errorf("there is no %s/%s: the delivery has not arrived, or is not complete", d.folder, closer)
	} else if err != nil {
		return nil, err
	}
	objects, err := s.List(ctx, d.folder)
	for _, object := range objects {
		switch name, _ := store.Below(d.folder, object.Key); {
		case hidden(name):
		case !hasFormat(object, d.feed.Format):
			return nil, fault.DeliveryMalformed.Errorf("%s is not named as a %s file is, and the feed %s has only those", object.Key, d.feed.Format, d.Feed)
		default:
			files = append(files, object)
		}
	}
	return files, err
}

// recheck fails unless the files are still the ones that were listed.
func (d *delivery) recheck(ctx context.Context, s store.Store) error {
	files, err := d.list(ctx, s)
	same := func(a, b store.Object) bool { return a.Key == b.Key && a.Size == b.Size && a.Version == b.Version }
	if err == nil && !slices.EqualFunc(files, d.files, same) {
		return fault.DeliveryChanged.Errorf("the files of %s changed while they were read: a sender writes %s last, and nothing after it", d.folder, closer)
	}
	return err
}

var deliveryColumns = []column{{name: "name", sqlType: "VARCHAR"}, {name: "size", sqlType: "BIGINT"}, {name: "digest", sqlType: "VARCHAR"}}

func (d *delivery) filesQuery() string { return rowsOf(deliveryColumns, d.lines) }
