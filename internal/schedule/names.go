package schedule

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// An Execution's name has its owner's, two words for the occasion, a tag of the owner's UID, and the attempt.
var namePattern = regexp.MustCompile(`^(.+)-\w+-\w+-(\w{5})-\d+$`)

func firstName(owner v1alpha1.Recurring, occasion string) string {
	return fmt.Sprintf("%s-%s-%s-1", owner.GetName(), occasion, tag(owner))
}

// attemptName is the name of another attempt at the same window.
func attemptName(execution string, attempt int32) string {
	return execution[:strings.LastIndex(execution, "-")+1] + strconv.Itoa(int(attempt))
}

// RunNowName is the name of the Execution that a Schedule's run-now annotation leads to.
func RunNowName(schedule *v1alpha1.Schedule) string {
	return firstName(schedule, "now-"+runNowDigest(schedule))
}

func runNowDigest(schedule *v1alpha1.Schedule) string {
	return digest(schedule.Annotations[v1alpha1.AnnotationRunNow])
}

// OwnerName is that of the one Schedule or Backfill that might give an Execution this name, or "".
func OwnerName(execution string) string {
	if parts := namePattern.FindStringSubmatch(execution); parts != nil {
		return parts[1]
	}
	return ""
}

// Reserves reports whether the name is among those that the owner gives its Executions.
func Reserves(owner v1alpha1.Recurring, execution string) bool {
	parts := namePattern.FindStringSubmatch(execution)
	return parts != nil && parts[1] == owner.GetName() && parts[2] == tag(owner)
}

func tag(owner v1alpha1.Recurring) string { return digest(string(owner.GetUID()))[:5] }

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:5])
}
