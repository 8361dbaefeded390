package spare

import (
	"runtime"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheLatestOutlivesCollectionsUntilItExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p Pool[[]byte]
		buffer := &[]byte{1}
		// A sync.Pool drops an object in the second collection.
		getAfterCollections := func() *[]byte {
			runtime.GC()
			runtime.GC()
			return p.Get()
		}
		p.Put(buffer)
		if getAfterCollections() != buffer {
			t.Fatal("the latest object is lost")
		}
		if p.Get() == buffer {
			t.Fatal("an object is handed out twice")
		}
		p.Put(buffer)
		time.Sleep(2 * lifetime)
		if getAfterCollections() == buffer {
			t.Error("an idle pool holds on to its object")
		}
	})
}
