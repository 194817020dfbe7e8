/* Tells refused memory apart from a fault of ours, and words the message. */
#include "jit/llvm/failure.h"

#include "shape/base/error.h"

#include <errno.h>
#include <llvm-c/Core.h>
#include <string.h>

/* The errno of a refused mmap or mprotect reaches us only as text. */
static bool is_refused_memory(const char *message) {
    return strstr(message, strerror(ENOMEM)) || strstr(message, strerror(EACCES)) ||
           strstr(message, strerror(EPERM));
}

rj_status rj_memory_refused(const char *reason) {
    return rj_fail(RJ_ERROR_MEMORY, "the system refused executable memory: %s", reason);
}

static rj_status report(const char *task, const char *message) {
    if (is_refused_memory(message))
        return rj_memory_refused(message);
    return rj_fail(RJ_ERROR_COMPILER, "LLVM could not %s: %s", task, message);
}

rj_status rj_llvm_fail(const char *task, char *message) {
    const rj_status status = report(task, message);
    LLVMDisposeMessage(message);
    return status;
}

rj_status rj_llvm_check(const char *task, LLVMErrorRef error) {
    if (!error)
        return RJ_OK;
    char *message = LLVMGetErrorMessage(error);
    const rj_status status = report(task, message);
    LLVMDisposeErrorMessage(message);
    return status;
}
