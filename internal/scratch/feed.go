package scratch

/*
#include <stdint.h>
#include <stdlib.h>

extern void bindFeed(void *info);
extern void initFeed(void *info);
extern void scanFeed(void *info, void *output);
*/
import "C"

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"time"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// feed hands chunks to a statement, through a table function.
//
// DuckDB's appender would do, but it copies each chunk once more, and its caller spins while another
// thread inserts. That takes a core from the reader and the server, and a third more time in all.
type feed struct {
	// token is the function's argument. It is random, so that no other statement finds the feed.
	token int64
	types []mapping.LogicalType
	// chunks are those that the next statement will take.
	chunks chan mapping.DataChunk
}

const feedFunction = "dp_feed"

// feeds holds each open feed by its token.
var feeds sync.Map

// registerFeed gives the session's database the function.
func (s *session) registerFeed() error {
	function, token := mapping.CreateTableFunction(), mapping.CreateLogicalType(mapping.TypeBigInt)
	defer mapping.DestroyTableFunction(&function)
	defer mapping.DestroyLogicalType(&token)
	mapping.TableFunctionSetName(function, feedFunction)
	mapping.TableFunctionAddParameter(function, token)
	mapping.TableFunctionSetBind(function, C.bindFeed)
	mapping.TableFunctionSetInit(function, C.initFeed)
	mapping.TableFunctionSetFunction(function, C.scanFeed)
	if mapping.RegisterTableFunction(s.handle, function) == mapping.StateError {
		return errors.New("DuckDB refuses the function " + feedFunction)
	}
	return nil
}

// newFeed makes one for the columns' present types.
func newFeed(columns []*staged) *feed {
	var random [8]byte
	rand.Read(random[:])
	f := &feed{token: int64(binary.LittleEndian.Uint64(random[:]) >> 1), chunks: make(chan mapping.DataChunk, flushBatches)}
	for _, column := range columns {
		f.types = append(f.types, logicalType(column.Column))
	}
	feeds.Store(f.token, f)
	return f
}

func (f *feed) close() {
	feeds.Delete(f.token)
	for i := range f.types {
		mapping.DestroyLogicalType(&f.types[i])
	}
}

// drain completes a statement with the query of the chunks, and runs it. It sleeps while another thread has the work.
func (s *session) drain(f *feed, statement string) error {
	prepared, err := s.prepare(source.Statement{SQL: fmt.Sprintf("%s FROM system.main.%s(%d)", statement, feedFunction, f.token)})
	if err != nil {
		return err
	}
	defer mapping.DestroyPrepare(&prepared)
	var pending mapping.PendingResult
	defer mapping.DestroyPending(&pending)
	if mapping.PendingPrepared(prepared, &pending) == mapping.StateError {
		return s.failure(mapping.PendingError(pending))
	}
	for {
		switch mapping.PendingExecuteTask(pending) {
		case mapping.PendingStateNoTasksAvailable:
			time.Sleep(100 * time.Microsecond)
		case mapping.PendingStateError:
			return s.failure(mapping.PendingError(pending))
		case mapping.PendingStateResultReady:
			var result mapping.Result
			defer mapping.DestroyResult(&result)
			if mapping.ExecutePending(pending, &result) == mapping.StateError {
				return s.failure(mapping.ResultError(&result))
			}
			return nil
		default:
		}
	}
}

//export bindFeed
func bindFeed(handle unsafe.Pointer) {
	info := mapping.BindInfo{Ptr: handle}
	argument := mapping.BindGetParameter(info, 0)
	defer mapping.DestroyValue(&argument)
	var found any
	if !mapping.IsNullValue(argument) {
		found, _ = feeds.Load(mapping.GetInt64(argument))
	}
	f, open := found.(*feed)
	if !open {
		mapping.BindSetError(info, feedFunction+" is not for use in a pipeline's SQL")
		return
	}
	for i, logical := range f.types {
		mapping.BindAddResultColumn(info, fmt.Sprint("c", i), logical)
	}
	token := C.malloc(C.sizeof_int64_t)
	*(*int64)(token) = f.token
	mapping.BindSetBindData(info, token, C.free)
}

//export initFeed
func initFeed(unsafe.Pointer) {}

//export scanFeed
func scanFeed(handle, output unsafe.Pointer) {
	found, _ := feeds.Load(*(*int64)(mapping.FunctionGetBindData(mapping.FunctionInfo{Ptr: handle})))
	f, open := found.(*feed)
	if !open {
		return
	}
	select {
	case from := <-f.chunks:
		to := mapping.DataChunk{Ptr: output}
		for column := range mapping.IdxT(len(f.types)) {
			mapping.VectorReferenceVector(mapping.DataChunkGetVector(to, column), mapping.DataChunkGetVector(from, column))
		}
		mapping.DataChunkSetSize(to, mapping.DataChunkGetSize(from))
	default:
		// An output with no rows ends the statement.
	}
}
