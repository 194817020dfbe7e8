/* Links and frees objects through ORC, one at a time. */
#include "jit/llvm/linker.h"

#include "jit/llvm/failure.h"
#include "jit/llvm/host.h"
#include "jit/llvm/machine.h"
#include "jit/llvm/perf_map.h"
#include "shape/base/error.h"

#include <errno.h>
#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct rj_linker {
    LLVMOrcLLJITRef jit;
    LLVMOrcExecutionSessionRef session;
    LLVMOrcJITDylibRef library; /* bare: unlike the main one, it cannot see the process */
    /* ORC lets any thread do another's pending work. With one link at a time, each runs, fails
     * and ends on its own thread. Held only inside the runtime's gate, so never across a fork. */
    pthread_mutex_t lock;
    LLVMErrorRef error; /* the first of this link: the cause, not its echoes */
    bool writes_perf_map;
};

static void keep_first_error(void *opaque, LLVMErrorRef error) {
    rj_linker *linker = opaque;
    if (!linker->error)
        linker->error = error;
    else
        LLVMConsumeError(error);
}

/* ORC only links, so any CPU will do. Left to itself, it would ask about the host, which in a
 * virtual machine takes longer than all the rest. Each call here takes over its argument. */
static rj_status start_orc(LLVMOrcLLJITRef *jit) {
    LLVMTargetMachineRef generic;
    RJ_TRY(rj_code_generator_create(rj_host_get()->target.tuning->arch, "", "", &generic));
    LLVMOrcLLJITBuilderRef builder = LLVMOrcCreateLLJITBuilder();
    LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(
        builder, LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(generic));
    return rj_llvm_check("start its linker", LLVMOrcCreateLLJIT(jit, builder));
}

rj_status rj_linker_create(bool writes_perf_map, rj_linker **linker) {
    LLVMOrcLLJITRef jit;
    RJ_TRY(start_orc(&jit));
    rj_linker *made = malloc(sizeof *made);
    if (!made) {
        LLVMConsumeError(LLVMOrcDisposeLLJIT(jit));
        return rj_fail(RJ_ERROR_MEMORY, "no memory for a linker");
    }
    *made = (rj_linker){.jit = jit,
                        .session = LLVMOrcLLJITGetExecutionSession(jit),
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .writes_perf_map = writes_perf_map};
    made->library = LLVMOrcExecutionSessionCreateBareJITDylib(made->session, "kernels");
    LLVMOrcExecutionSessionSetErrorReporter(made->session, keep_first_error, made);
    *linker = made;
    return RJ_OK;
}

void rj_linker_destroy(rj_linker *linker) {
    LLVMConsumeError(LLVMOrcDisposeLLJIT(linker->jit));
    LLVMConsumeError(linker->error);
    pthread_mutex_destroy(&linker->lock);
    free(linker);
}

typedef struct {
    rj_linker *linker;
    rj_symbol *symbols;
} lookup;

static void take_addresses(LLVMErrorRef error, LLVMOrcCSymbolMapPairs found, size_t count,
                           void *opaque) {
    const lookup *asked = opaque;
    keep_first_error(asked->linker, error);
    for (size_t i = 0; i < count; i++) {
        const char *name = LLVMOrcSymbolStringPoolEntryStr(found[i].Name);
        for (rj_symbol *symbol = asked->symbols; symbol < asked->symbols + RJ_MAX_SYMBOLS; symbol++)
            if (symbol->name && strcmp(symbol->name, name) == 0)
                symbol->address = found[i].Sym.Address;
    }
}

/* This is what links the object. */
static void look_up(rj_linker *linker, rj_symbol *symbols) {
    LLVMOrcCLookupSetElement wanted[RJ_MAX_SYMBOLS];
    size_t count = 0;
    for (int i = 0; i < RJ_MAX_SYMBOLS; i++)
        if (symbols[i].name)
            wanted[count++] = (LLVMOrcCLookupSetElement){
                LLVMOrcExecutionSessionIntern(linker->session, symbols[i].name),
                LLVMOrcSymbolLookupFlagsRequiredSymbol};
    LLVMOrcCJITDylibSearchOrderElement where = {linker->library,
                                                LLVMOrcJITDylibLookupFlagsMatchAllSymbols};
    LLVMOrcExecutionSessionLookup(linker->session, LLVMOrcLookupKindStatic, &where, 1, wanted,
                                  count, take_addresses, &(lookup){linker, symbols});
}

/* LLVM never unmaps pages that it could not make executable, so under a policy that forbids them
 * every compile would leak. We try its steps on a page of our own first. */
static rj_status check_code_may_run(void) {
    void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return rj_memory_refused(strerror(errno));
    const int error = mprotect(page, 1, PROT_READ | PROT_EXEC) == 0 ? 0 : errno;
    munmap(page, 1);
    return error ? rj_memory_refused(strerror(error)) : RJ_OK;
}

rj_status rj_link(rj_linker *linker, const char *object, size_t size,
                  rj_symbol symbols[RJ_MAX_SYMBOLS], void **tracker) {
    RJ_TRY(check_code_may_run());
    /* ORC frees the buffer that it is given, so it gets a view, and the object can be read after.
     */
    LLVMMemoryBufferRef view = LLVMCreateMemoryBufferWithMemoryRange(object, size, "kernel", false);

    pthread_mutex_lock(&linker->lock);
    *tracker = LLVMOrcJITDylibCreateResourceTracker(linker->library);
    keep_first_error(linker, LLVMOrcLLJITAddObjectFileWithRT(linker->jit, *tracker, view));
    if (!linker->error)
        look_up(linker, symbols);
    const rj_status status = rj_llvm_check("link the kernel", linker->error);
    linker->error = NULL;
    pthread_mutex_unlock(&linker->lock);

    if (status != RJ_OK)
        rj_unlink(linker, *tracker);
    else if (linker->writes_perf_map)
        rj_perf_map_add(object, symbols[0].name, symbols[0].address);
    return status;
}

void rj_unlink(rj_linker *linker, void *tracker) {
    pthread_mutex_lock(&linker->lock);
    LLVMConsumeError(LLVMOrcResourceTrackerRemove(tracker));
    LLVMOrcReleaseResourceTracker(tracker);
    LLVMOrcSymbolStringPoolClearDeadEntries(
        LLVMOrcExecutionSessionGetSymbolStringPool(linker->session));
    pthread_mutex_unlock(&linker->lock);
}
