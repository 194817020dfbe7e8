/* Words the message, and frees that of LLVM. */
#include "jit/llvm/failure.h"

#include "shape/base/error.h"

#include <llvm-c/Core.h>

static rj_status report(const char *task, const char *message) {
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
