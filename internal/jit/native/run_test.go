package native

import "testing"

func TestALeaseFreesOnceAfterItsLastUser(t *testing.T) {
	for users := range 3 {
		frees := 0
		l := &Lease{Free: func() { frees++ }}
		for range users {
			l.Acquire()
		}
		l.Close()
		if l.Acquire() {
			t.Error("a closed lease takes a user")
		}
		for range users {
			l.Close()
			if frees != 0 {
				t.Error("the code is freed under a user")
			}
			l.Release()
		}
		l.Close()
		if frees != 1 {
			t.Errorf("with %d users, the code is freed %d times", users, frees)
		}
	}
}
