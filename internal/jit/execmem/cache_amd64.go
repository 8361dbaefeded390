package execmem

// synchronizeCaches has nothing to do: on x86, the fetching of instructions sees all stores.
func synchronizeCaches(_, _ uintptr) {}
