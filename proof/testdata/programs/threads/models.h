#define MODEL(name) __thread __attribute__((tls_model(name)))

// In a library for MIPS, lld adds the offset of such a variable twice.
#ifdef __mips__
#define INITIAL __thread
#else
#define INITIAL MODEL("initial-exec")
#endif

extern MODEL("global-dynamic") int library_general;
extern INITIAL long library_initial[4];
extern __thread int program_shared;

long library_step(int n);
int *library_address(void);
