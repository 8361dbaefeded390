package heap

import (
	"runtime"
	"testing"
)

// Only what is mapped before the advice gets huge pages, and that rests on how the runtime grows its heap.
func TestPreparedHeapNeitherGrowsNorIsCollected(t *testing.T) {
	const inputBytes, objectBytes = 2 << 20, 64 << 10
	Prepare(inputBytes)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	var objects [][]byte
	for range (maxSteps - 1) * step / objectBytes {
		objects = append(objects, make([]byte, objectBytes))
	}
	runtime.ReadMemStats(&after)
	if grown := int64(after.HeapSys - before.HeapSys); grown > 0 || after.NumGC != 0 {
		t.Errorf("%d objects mapped %d more bytes, with %d collections", len(objects), grown, after.NumGC)
	}
}
