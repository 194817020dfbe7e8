/* Runs a fuzz target without libFuzzer: on the file that is named, or else on the inputs that
 * fixed.py sends. Each of those is a 32-bit length and that many bytes, and is answered by one
 * byte, so that the sender can tell which input the program died on. */
#include "tests/fuzz/fuzz.h"

#include <sys/stat.h>

/* The buffer has the input's exact size, so that a sanitizer sees any read beyond it. */
static void run_input(FILE *from, size_t size) {
    uint8_t *data = malloc(size);
    REQUIRE(data && fread(data, 1, size, from) == size);
    LLVMFuzzerTestOneInput(data, size);
    free(data);
}

static void run_file(const char *path) {
    struct stat status;
    FILE *file = fopen(path, "rb");
    REQUIRE(file && fstat(fileno(file), &status) == 0);
    run_input(file, (size_t)status.st_size);
    fclose(file);
}

static void run_sent_inputs(void) {
    for (uint32_t size; fread(&size, sizeof size, 1, stdin) == 1;) {
        run_input(stdin, size);
        putchar('.');
        fflush(stdout);
    }
}

int main(int argc, char **argv) {
    if (argc > 1)
        run_file(argv[1]);
    else
        run_sent_inputs();
    return 0;
}
