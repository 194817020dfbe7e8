#include "redjit_shape.h"

const char *rj_version(void) {
    return RJ_VERSION;
}
