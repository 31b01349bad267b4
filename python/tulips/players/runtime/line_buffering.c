/* Linked into every C and C++ bot, so that a line reaches the referee without a flush. */
#include <stdio.h>

__attribute__((constructor)) static void enable_line_buffering(void) {
#ifdef _WIN32
    /* Its C library treats _IOLBF as full buffering. */
    setvbuf(stdout, NULL, _IONBF, 0);
#else
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
#endif
}
