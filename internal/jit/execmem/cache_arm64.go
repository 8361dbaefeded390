package execmem

// synchronizeCaches makes the instruction caches of all cores see the new code. Each must still execute an ISB before
// it runs that.
func synchronizeCaches(start, end uintptr)
