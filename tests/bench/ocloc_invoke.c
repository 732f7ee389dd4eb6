// Prints the best time, in seconds, of Intel's decoder in process: `oclocInvoke` with `validate`.
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

#include "timing.h"

static int (*invoke)(), (*free_output)();

static void validate(void) {
    const char *arguments[] = {"ocloc", "validate", "-file", "module.bin"}, *name = arguments[3];
    const uint8_t *data = file;
    uint64_t size = file_size, *lengths;
    uint32_t count;
    uint8_t **outputs;
    char **names;
    if (invoke(4, arguments, 1, &data, &size, &name, 0, NULL, NULL, NULL, &count, &outputs, &lengths, &names)) exit(1);
    free_output(&count, &outputs, &lengths, &names);
}

int main(int argc, char **argv) {
    void *library = dlopen("libocloc.so", RTLD_NOW);
    if (!library || argc != 2) return 2;
    invoke = dlsym(library, "oclocInvoke");
    free_output = dlsym(library, "oclocFreeOutput");
    return print_best_time(argv[1], validate);
}
