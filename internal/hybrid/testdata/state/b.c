#include "../check.h"

void *global_address(void);
int common __attribute__((common));
static int counter;

KEEP static int count(void) { RAN(); return ++counter; }
int other_count(void) { RAN(); return count(); }
int other_common(void) { RAN(); return common; }
int overridden(void) { RAN(); return 2; }
void *other_address(void) { RAN(); return global_address; }
