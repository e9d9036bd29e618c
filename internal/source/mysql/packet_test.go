package mysql

import (
	"strconv"
	"strings"
	"testing"

	proto "github.com/go-mysql-org/go-mysql/mysql"
	. "github.com/onsi/gomega"
)

func TestAPayloadAtTheEdgeOfAPacketOrOfTheBufferArrivesWhole(t *testing.T) {
	on(t, onlyMySQL, func(f *fixture) {
		// These are the bytes around the value in a row, and in an execution.
		const inRow, inExecution = 6, 18
		for _, edge := range []int{readBuffer, proto.MaxPayloadLen} {
			for size := edge - 1; size <= edge+1; size++ {
				lines, err := f.query("SELECT REPEAT('x', " + strconv.Itoa(size-inRow) + ") FROM (SELECT 1 UNION SELECT 2) two")
				f.Expect(err).NotTo(HaveOccurred())
				f.Expect([]int{strings.Count(lines[0][0], "x"), strings.Count(lines[1][0], "x")}).To(HaveEach(size - inRow))
				f.Expect(f.query("SELECT LENGTH(?)", text(strings.Repeat("x", size-inExecution)))).To(row(strconv.Itoa(size - inExecution)))
			}
		}
	})
}

func TestATextRowThatBeginsLikeAnotherPacketIsARow(t *testing.T) {
	on(t, onlyMySQL, func(f *fixture) {
		for _, value := range []string{"NULL", "''", "x'ff'", "REPEAT('x', 1 << 24)"} {
			f.Expect(f.exec("SELECT "+value+" FROM (SELECT 1 UNION SELECT 2) two")).To(BeEquivalentTo(2), value)
		}
	})
}

func TestEveryResultOfACallIsRead(t *testing.T) {
	on(t, both, func(f *fixture) {
		f.Run(f.t, "CREATE TABLE t (v int);\nDELIMITER //\n"+
			"CREATE PROCEDURE p(v int, OUT o char) BEGIN SELECT 1; SELECT 2; SET o = 'o'; INSERT INTO t VALUES (v); END")
		f.Expect(errorOf(f.exec("CALL p(1, @o)"))).To(Succeed())
		f.Expect(errorOf(f.exec("CALL p(?, ?)", text("2"), text("")))).To(Succeed())
		f.Expect(errorOf(f.exec("CALL p(LENGTH(?) + 1 << 40, @o)", text("")))).To(saying("Out of range"))
		f.Expect(f.Run(f.t, "SELECT v FROM t")).To(ConsistOf("1", "2"))
	})
}

func TestAStatementLargerThanTheServerTakesSaysSo(t *testing.T) {
	on(t, both, func(f *fixture) {
		huge := text(strings.Repeat("x", 100<<20))
		for _, mode := range []string{"disable", "require"} {
			f.Expect(errorOf(opened(f.t, f.URL+"?sslmode="+mode).query("SELECT LENGTH(?)", huge))).To(saying("max_allowed_packet"), mode)
		}
	})
}

func TestAnErrorNeedsNoState(t *testing.T) {
	for sent, message := range map[string]string{"#HY000No backend": "No backend", "No backend": "No backend", "No": "No", "": ""} {
		_, err := answering(t, packets("\xff\x51\x04"+sent)).receive()
		NewWithT(t).Expect(refusal(err)).To(And(HaveField("Code", uint16(1105)), HaveField("Message", message)))
	}
}
