// Stands for the header that Debian's build would write.
#define DEB_HOST_MULTIARCH "none"
