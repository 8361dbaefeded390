int library_data = 30;
__attribute__((visibility("protected"))) int library_protected = 1;

// The program's definition wins over this one.
__attribute__((weak)) int interposed(void) { return -1; }

int library_calls_back(void) { return interposed() + library_data + library_protected; }
int (*library_own_address(void))(void) { return library_calls_back; }
