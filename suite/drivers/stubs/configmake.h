// Stands for the header that make would write.
#define PKGDATADIR "."
