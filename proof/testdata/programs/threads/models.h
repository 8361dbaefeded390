#define MODEL(name) __thread __attribute__((tls_model(name)))

extern MODEL("global-dynamic") int library_general;
extern MODEL("initial-exec") long library_initial[4];
extern __thread int program_shared;

long library_step(int n);
int *library_address(void);
