/* Turns LLVM's two kinds of error into a status. What LLVM gave is freed. */
#ifndef RJ_JIT_LLVM_FAILURE_H
#define RJ_JIT_LLVM_FAILURE_H

#include "redjit_shape.h"

#include <llvm-c/Error.h>

/* `task` completes "LLVM could not ...". */
rj_status rj_llvm_fail(const char *task, char *message);
/* RJ_OK if `error` is NULL. */
rj_status rj_llvm_check(const char *task, LLVMErrorRef error);

#endif
