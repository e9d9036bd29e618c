package rest

import (
	"cmp"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/utils/lru"

	"github.com/datapipelines-dev/datapipelines/internal/app"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const (
	holdersKept = 16384
	// burstSeconds of requests may come at once.
	burstSeconds = 10
)

// Limits are those of one replica.
type Limits struct {
	BodyBytes int64
	// RequestsPerSecond is for each identity, and for each address whose requests prove none.
	RequestsPerSecond int
	// Streams is how many streams and long calls an identity may hold open.
	Streams int
	// Heartbeat is the longest that a stream is silent.
	Heartbeat time.Duration
}

// holder is whom a limit counts against.
type holder struct {
	user, address string
	// rate is a key's own, or 0.
	rate int
}

func holderOf(credential *app.Credential) holder {
	if key := credential.Key; key != nil {
		return holder{user: credential.User, rate: int(key.RequestsPerSecond)}
	}
	return holder{user: credential.User}
}

func addressOf(r *http.Request) holder {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return holder{address: host}
}

type limiter struct {
	Limits
	mu      sync.Mutex
	buckets *lru.Cache
	held    map[holder]int
}

func newLimiter(limits Limits) *limiter {
	return &limiter{Limits: limits, buckets: lru.New(holdersKept), held: map[holder]int{}}
}

func (l *limiter) admit(who holder) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	perSecond := cmp.Or(who.rate, l.RequestsPerSecond)
	bucket, known := l.buckets.Get(who)
	if !known {
		bucket = rate.NewLimiter(rate.Limit(perSecond), perSecond*burstSeconds)
		l.buckets.Add(who, bucket)
	}
	if !bucket.(*rate.Limiter).Allow() {
		return fault.RateLimited.Errorf("the limit is %d requests a second", perSecond)
	}
	return nil
}

func (l *limiter) hold(who holder) (release func(), err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held[who] >= l.Streams {
		return nil, fault.RateLimited.Errorf("the limit is %d streams and long calls at once", l.Streams)
	}
	l.held[who]++
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.held[who]--; l.held[who] == 0 {
			delete(l.held, who)
		}
	}, nil
}
