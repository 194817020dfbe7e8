/* The version of the library, as opposed to that of the headers which a program saw. */
#include "redjit_shape.h"

const char *rj_version(void) {
    return RJ_VERSION;
}
