// Prints the best time, in seconds, of a full decode through the C interface.
#include <stdlib.h>
#include <zebin.h>

#include "timing.h"

static void decode(void) {
    ZebinModule *module;
    ZebinModuleInfo info;
    ZebinKernel kernel;
    if (zebin_module_open(file, file_size, &module) || zebin_module_info(module, &info)) exit(1);
    for (size_t i = 0; i < info.kernel_count; i++)
        if (zebin_kernel_info(module, i, &kernel)) exit(1);
    zebin_module_close(module);
}

int main(int argc, char **argv) { return argc == 2 ? print_best_time(argv[1], decode) : 2; }
