#include "jit/linker.h"

#include "jit/failure.h"
#include "jit/host.h"
#include "jit/machine.h"
#include "shape/error.h"

#include <elf.h>
#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct rj_linker {
    LLVMOrcLLJITRef jit;
    LLVMOrcExecutionSessionRef session;
    LLVMOrcJITDylibRef library; /* bare: unlike the main one, it cannot see the process */
    /* ORC lets any thread do another's pending work. With one link at a time, each runs, fails
     * and ends on its own thread. Held only inside the runtime's gate, so never across a fork. */
    pthread_mutex_t lock;
    LLVMErrorRef error; /* the first of this link: the cause, not its echoes */
};

static void keep_first_error(void *opaque, LLVMErrorRef error) {
    rj_linker *linker = opaque;
    if (!linker->error)
        linker->error = error;
    else
        LLVMConsumeError(error);
}

rj_status rj_linker_create(rj_linker **linker) {
    rj_arch_start(rj_host_get()->target.tuning->arch);
    LLVMOrcLLJITRef jit;
    RJ_TRY(rj_llvm_check("start its linker", LLVMOrcCreateLLJIT(&jit, NULL)));
    rj_linker *made = malloc(sizeof *made);
    if (!made) {
        LLVMConsumeError(LLVMOrcDisposeLLJIT(jit));
        return rj_fail(RJ_ERROR_MEMORY, "no memory for a linker");
    }
    *made = (rj_linker){.jit = jit,
                        .session = LLVMOrcLLJITGetExecutionSession(jit),
                        .lock = PTHREAD_MUTEX_INITIALIZER};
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

static size_t round_up(size_t size, size_t step) {
    return step ? (size + step - 1) / step * step : size;
}

/* Sections with the same protection share pages. */
static size_t mapped_size(const char *object) {
    enum { PROTECTION = SHF_WRITE | SHF_EXECINSTR };
    size_t segments[PROTECTION + 1] = {0};
    Elf64_Ehdr header;
    memcpy(&header, object, sizeof header);
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section;
        memcpy(&section, object + header.e_shoff + i * sizeof section, sizeof section);
        size_t *segment = &segments[section.sh_flags & PROTECTION];
        if (section.sh_flags & SHF_ALLOC)
            *segment = round_up(*segment, section.sh_addralign) + section.sh_size;
    }
    size_t total = 0;
    for (int i = 0; i <= PROTECTION; i++)
        total += round_up(segments[i], (size_t)sysconf(_SC_PAGESIZE));
    return total;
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

rj_status rj_link(rj_linker *linker, LLVMMemoryBufferRef object, rj_symbol symbols[RJ_MAX_SYMBOLS],
                  rj_code *code) {
    code->object_size = LLVMGetBufferSize(object);
    code->mapped_size = mapped_size(LLVMGetBufferStart(object));

    pthread_mutex_lock(&linker->lock);
    code->tracker = LLVMOrcJITDylibCreateResourceTracker(linker->library);
    keep_first_error(linker, LLVMOrcLLJITAddObjectFileWithRT(linker->jit, code->tracker, object));
    if (!linker->error)
        look_up(linker, symbols);
    const rj_status status = rj_llvm_check("link the kernel", linker->error);
    linker->error = NULL;
    pthread_mutex_unlock(&linker->lock);

    if (status != RJ_OK)
        rj_jit_free(linker, code);
    return status;
}

void rj_jit_free(rj_linker *linker, rj_code *code) {
    pthread_mutex_lock(&linker->lock);
    LLVMConsumeError(LLVMOrcResourceTrackerRemove(code->tracker));
    LLVMOrcReleaseResourceTracker(code->tracker);
    LLVMOrcSymbolStringPoolClearDeadEntries(
        LLVMOrcExecutionSessionGetSymbolStringPool(linker->session));
    pthread_mutex_unlock(&linker->lock);
    *code = (rj_code){0};
}
