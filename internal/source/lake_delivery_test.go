package source_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

func (f *lakeFixture) withFeed() {
	f.register("landing", v1alpha1.FormatCSV, func(spec *v1alpha1.LakeTableSpec) { spec.Feed = true })
	f.register("orders", v1alpha1.FormatIceberg, partitionedBy("shop"))
}

// send lands a delivery of two rows, in two files and two partitions.
func (f *lakeFixture) send(id string) {
	f.put("landing/"+id+"/a.csv", "sent,shop\n"+id+",north\n")
	f.put("landing/"+id+"/b.csv", "sent;shop\n"+id+";south\n")
	f.put("landing/"+id+"/_done", "")
}

// ingest does what the engine does for a node that reads a delivery and appends it.
func (f *lakeFixture) ingest(id, table string) error {
	rows, err := f.db.Query(f.t.Context(), source.Statement{SQL: "FROM delivery", Delivery: &v1alpha1.Delivery{Feed: "landing", ID: id}})
	if err != nil {
		return err
	}
	defer rows.Close()
	return errorOf(f.db.Write(f.t.Context(), source.Table{Name: table, Mode: v1alpha1.WriteAppend, Create: true, Receipt: rows.(source.Delivered).Receipt()}, rows))
}

func TestADeliveryLandsOnceAndMayNotChange(t *testing.T) {
	onBothLakes(t, func(f *lakeFixture) {
		f.withFeed()
		f.put("landing/d1/a.csv", "sent,shop\nd1,north\n")
		f.Expect(f.ingest("d1", "orders")).To(failure(fault.DeliveryNotClosed, "landing/d1/_done"))
		f.send("d1")

		files, err := f.read(f.t.Context(), source.Statement{SQL: "SELECT name, size FROM delivery_files", Delivery: &v1alpha1.Delivery{Feed: "landing", ID: "d1"}})
		f.Expect(files.rows, err).To(Equal([][]string{{"a.csv", "19"}, {"b.csv", "19"}}))

		var racing []<-chan error
		for range 3 {
			racing = append(racing, background(func() error { return f.ingest("d1", "orders") }))
		}
		f.Expect([]error{<-racing[0], <-racing[1], <-racing[2]}).To(ConsistOf(BeNil(), MatchError(source.ErrPublished), MatchError(source.ErrPublished)))
		f.send("d1")
		f.Expect(f.ingest("d1", "orders")).To(MatchError(source.ErrPublished), "the same files, sent again")
		f.put("landing/d1/a.csv", "sent,shop\nd1,NORTH\n")
		f.Expect(f.ingest("d1", "orders")).To(failure(fault.DeliveryChanged, "d1"))
		f.Expect(f.python(`show(iceberg("orders").scan().to_arrow())`)).To(lines("d1|north", "d1|south"))

		f.put("landing/d1/c.parquet", "x")
		f.Expect(f.ingest("d1", "orders")).To(failure(fault.DeliveryMalformed, "c.parquet"))
		f.Expect(f.ingest("../orders", "orders")).To(failure(fault.DeliveryMalformed))
		f.send("d2")
		f.register("plain", v1alpha1.FormatParquet)
		f.Expect(f.ingest("d2", "plain")).To(failure(fault.LakeWriteUnsupported, "only an Iceberg table"))
		f.Expect(errorOf(f.query("FROM landing"))).To(failure(fault.LakeTableUnavailable, "is a feed"))
	})
}

func TestADeliveryHasTheColumnsOfAllItsFilesAndFolders(t *testing.T) {
	f := newLake(t, t.TempDir())
	f.withFeed()
	f.register("landing", v1alpha1.FormatParquet, func(spec *v1alpha1.LakeTableSpec) { spec.Feed = true })
	f.python(`
write("landing/d1/shop=north/0.parquet", {"id": [1], "note": ["late"]})
write("landing/d1/shop=south/0.parquet", {"id": [2]})`)
	f.put("landing/d1/_done", "")
	f.Expect(f.ingest("d1", "orders")).To(Succeed())
	f.Expect(f.lines("FROM orders ORDER BY id")).To(lines("1|late|north", "2|∅|south"))
}

// A table that an earlier release wrote must still know its deliveries.
func TestTheLedgersFormIsPinned(t *testing.T) {
	f := newLake(t, t.TempDir())
	f.withFeed()
	f.send("d1")
	f.Expect(f.ingest("d1", "orders")).To(Succeed())
	f.Expect(os.ReadFile(f.place + "/orders/metadata/v1.metadata.json")).To(ContainSubstring(`"datapipelines.delivery.landing/d1":"9fe91f640880ee129b0ec74390339d05295b86d6ebf27adcb022510f8fe6517f"`))
	f.Expect(os.Chtimes(f.place+"/landing/d1/a.csv", time.Time{}, time.Unix(1, 0))).To(Succeed())
	f.Expect(f.ingest("d1", "orders")).To(MatchError(source.ErrPublished), "a file's time is no part of it")
}

func TestADeliveryThatChangesWhileItIsReadIsNotWritten(t *testing.T) {
	f := newLake(t, servers.Bucket(t))
	f.withFeed()
	f.send("d1")
	f.tap().set(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if strings.HasSuffix(r.URL.Path, "b.csv") {
			f.put("landing/d1/late.csv", "sent,shop\nd1,east\n")
		}
		pass.ServeHTTP(w, r)
	})
	f.Expect(f.ingest("d1", "orders")).To(failure(fault.DeliveryChanged, "while they were read"))
	f.Expect(f.files().List(t.Context(), "orders")).To(BeEmpty())
}

// From some request on, nothing more reaches the bucket, as if the executor had died: either before that
// request, or after it and before its answer.
func TestADeliveryThatIsInterruptedAtEachStepAndRunAgainLandsOnce(t *testing.T) {
	f := newLake(t, servers.Bucket(t))
	f.withFeed()
	tap, deliveries, outcomes := f.tap(), 0, map[bool]int{}
	for step, reached := int64(1), true; reached; step++ {
		for _, arrives := range []bool{false, true} {
			id := fmt.Sprintf("d%d-%t", step, arrives)
			var requests atomic.Int64
			var writes atomic.Bool
			f.send(id)
			tap.set(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
				switch n := requests.Add(1); {
				case n < step:
					pass.ServeHTTP(w, r)
					return
				case n == step && arrives:
					pass.ServeHTTP(httptest.NewRecorder(), r)
				}
				writes.CompareAndSwap(false, requests.Load() == step && r.Method == http.MethodPut)
				w.WriteHeader(http.StatusForbidden)
			})
			first := f.ingest(id, "orders")
			tap.set(nil)
			again := f.ingest(id, "orders")
			f.Expect(again).To(Or(Succeed(), MatchError(source.ErrPublished)), id)
			if errors.Is(again, source.ErrPublished) && first != nil {
				f.Expect(first).To(failure(fault.WriteOutcomeUnknown), id)
			}
			outcomes[again == nil]++
			deliveries, reached = deliveries+1, requests.Load() >= step
			// A read that arrives changes nothing.
			if !writes.Load() {
				break
			}
		}
	}
	f.Expect(outcomes).To(And(HaveKeyWithValue(true, BeNumerically(">", 15)), HaveKeyWithValue(false, BeNumerically(">", 1))))
	f.Expect(f.python(`
rows = iceberg("orders").scan().to_arrow().group_by(["sent", "shop"]).aggregate([([], "count_all")])
print(rows.num_rows, set(rows["count_all"].to_pylist()))`)).To(lines(fmt.Sprint(2*deliveries, " {1}")))
}
