// Loads a binary through OpenCL.
#include "loader.h"

#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

// These are places in the dispatch table that every OpenCL object starts with.
enum { GET_DEVICES = 2, CREATE_CONTEXT = 4, CREATE_FROM_BINARY = 27, BUILD = 30, PROGRAM_INFO = 32, BUILD_INFO = 33 };
enum { CREATE_KERNEL = 34 };
enum { TYPE_GPU = 4, KERNEL_NAMES = 0x1168, BUILD_LOG = 0x1183 };

static void **dispatch, *device, *context;
#define CALL(type, entry, ...) ((type(*)())dispatch[entry])(__VA_ARGS__)

bool open_device(void *library) {
    void *platform = NULL;
    void *(*extension)(const char *) = dlsym(library, "clGetExtensionFunctionAddress");
    if (!extension || ((int (*)())extension("clIcdGetPlatformIDsKHR"))(1, &platform, NULL)) return false;
    dispatch = *(void ***)platform;
    int status = CALL(int, GET_DEVICES, platform, (uint64_t)TYPE_GPU, 1, &device, NULL);
    if (!status) context = CALL(void *, CREATE_CONTEXT, NULL, 1, &device, NULL, NULL, &status);
    return !status;
}

void load(const void *bytes, size_t size, FILE *json) {
    static char log[1 << 22], names[1 << 22];
    int status = 0;
    void *program = CALL(void *, CREATE_FROM_BINARY, context, 1, &device, &size, &bytes, NULL, &status);
    if (!status) {
        status = CALL(int, BUILD, program, 1, &device, NULL, NULL, NULL);
        CALL(int, BUILD_INFO, program, device, BUILD_LOG, sizeof log, log, NULL);
    }
    write_verdict(status, log, json);

    if (!status) CALL(int, PROGRAM_INFO, program, KERNEL_NAMES, sizeof names, names, NULL);
    const char *separator = "";
    char *rest = NULL;
    for (char *name = strtok_r(names, ";", &rest); name; name = strtok_r(NULL, ";", &rest)) {
        CALL(void *, CREATE_KERNEL, program, name, &status);
        fprintf(json, "%s{\"name\": ", separator);
        write_string(name, json);
        fprintf(json, status ? ", \"status\": \"%d\"}" : "}", status);
        separator = ", ";
    }
    fputs("]}", json);
}

// OpenCL hands out no such image.
bool save_image(const char *path) {
    (void)path;
    return false;
}
