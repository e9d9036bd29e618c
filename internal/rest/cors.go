package rest

import (
	"net/http"
	"strings"
)

// An embedded dashboard is on another site's page. Any origin may call its runtime: with a wildcard
// a browser shows no answer to a request that had a cookie, so the page must bring a key of its own.
func allowAnyOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Expose-Headers", HeaderCorrelationID+", Retry-After")
		next.ServeHTTP(w, r)
	})
}

// preflight leaves the CSRF header out, without which a cookie is good for no POST.
func preflight(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Access-Control-Allow-Headers", strings.Join([]string{"Authorization", "Content-Type", HeaderKey, HeaderWorkspace, HeaderCorrelationID}, ", "))
	w.Header().Set("Access-Control-Max-Age", "7200")
	w.WriteHeader(http.StatusNoContent)
}
