package pipelines

import (
	"fmt"
	"hash/fnv"
	"hash/maphash"
	"math/bits"
	"path"
	"strings"
	"sync"

	"k8s.io/utils/lru"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/cores"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
)

const (
	// A workspace is cut into parts of up to about partSize objects, but into no more than maxParts.
	partSize, maxParts = 128, 64
	// maxOverlap is how many parts an object may be in, on average. Each has all that its own objects need.
	maxOverlap = 3
)

// outlined keeps the latest outline of each part of a few workspaces.
var outlined = lru.New(8 * maxParts)

var stampSeed = maphash.MakeSeed()

type keptOutline struct {
	stamp   uint64
	outline func() *explain.Outline
}

// Outlines cover the whole graph, part by part. They are kept under a key, so that after an edit only
// the parts that it bears on are read again, and no process holds the whole graph.
func (c Contents) Outlines(key any) explain.Outlines {
	w := webOf(c)
	parts := w.parts()
	outlines := make(explain.Outlines, len(parts))
	var settings string
	if c.Settings != nil {
		settings = fmt.Sprint(c.Settings.Glossary, c.Settings.Rules)
	}
	var reads []func()
	for i, part := range parts {
		slot, stamp := [2]any{key, i}, maphash.String(stampSeed, settings)
		for name := range part {
			if l := w.links[name]; l != nil {
				stamp += l.stamp
			}
		}
		kept, found := outlined.Get(slot)
		if !found || kept.(keptOutline).stamp != stamp {
			kept = keptOutline{stamp, sync.OnceValue(func() *explain.Outline { return explain.NewGraph(Load(c.only(part))).Outline() })}
			outlined.Add(slot, kept)
		}
		reads = append(reads, func() { outlines[i] = kept.(keptOutline).outline() })
	}
	cores.Each(reads, func(read func()) { read() })
	return outlines
}

// parts keeps each folder's objects together, since those mostly need one another.
func (w *web) parts() []map[string]bool {
	for count := min(1<<bits.Len(uint(len(w.links)/partSize)), maxParts); ; count /= 2 {
		own := make([][]string, count)
		for name := range w.links {
			n := folderHash(name) % uint32(count)
			own[n] = append(own[n], name)
		}
		parts, size := make([]map[string]bool, count), 0
		for i := range parts {
			parts[i] = w.needed(own[i])
			size += len(parts[i])
		}
		if count == 1 || size <= maxOverlap*(len(w.links)+len(w.users)) {
			return parts
		}
	}
}

func folderHash(name string) uint32 {
	id := v1alpha1.ID(name[strings.IndexByte(name, ':')+1:])
	if strings.Contains(id, "/") {
		id = path.Dir(id)
	}
	hash := fnv.New32a()
	hash.Write([]byte(id))
	return hash.Sum32()
}
