package app

import (
	"crypto/sha256"
	"sync"
	"time"

	"k8s.io/utils/lru"

	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
)

// A pod keeps so many bytes of answers. Each counts entryBytes beside its rows and its values.
const cacheBytes, entryBytes = 64 << 20, 4 << 10

// question is all that an answer is good for. It has the caller itself, and not just the values
// that were bound of it, so that no mistake in a pipeline can mix two callers' rows.
type question struct {
	release [sha256.Size]byte
	caller  string
	values  string
}

type cachedAnswer struct {
	*dispatch.Answer
	until time.Time
	bytes int
}

// answerCache drops the answers that were used longest ago, when it needs their room.
type answerCache struct {
	mu      sync.Mutex
	entries *lru.Cache
	bytes   int
}

func newAnswerCache() *answerCache {
	c := &answerCache{}
	c.entries = lru.NewWithEvictionFunc(0, func(_ lru.Key, entry any) { c.bytes -= entry.(cachedAnswer).bytes })
	return c
}

func (c *answerCache) get(q question) (cached cachedAnswer, fresh bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, found := c.entries.Get(q)
	if !found {
		return cached, false
	}
	cached = entry.(cachedAnswer)
	return cached, time.Now().Before(cached.until)
}

func (c *answerCache) put(q question, answer *dispatch.Answer, until time.Time) {
	// The values are in the question, and again in the run.
	entry := cachedAnswer{answer, until, entryBytes + 2*len(q.values) + answer.Bytes()}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(q)
	c.entries.Add(q, entry)
	for c.bytes += entry.bytes; c.bytes > cacheBytes; {
		c.entries.RemoveOldest()
	}
}
