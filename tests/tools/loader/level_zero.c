// Loads a binary through Level Zero.
#include "loader.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

enum { CONTEXT_DESC = 0xd, MODULE_DESC = 0x1b, KERNEL_DESC = 0x1d, KERNEL_PROPERTIES = 0x1e, FORMAT_NATIVE = 1 };

struct context_desc { uint32_t type; void *next; uint32_t flags; };
struct kernel_desc { uint32_t type; void *next; uint32_t flags; const char *name; };
struct module_desc { uint32_t type; void *next; uint32_t format; size_t size; const void *bytes, *flags, *constants; };
struct kernel_properties {
    uint32_t type;
    void *next;
    uint32_t args, group[3], required_subgroups, required_simd, simd, max_subgroups, slm, private, spill;
    uint8_t uuid[32];
};

static void *library, *device, *context, *module;
#define CALL(name, ...) ((int (*)())dlsym(library, #name))(__VA_ARGS__)

bool open_device(void *opened) {
    library = opened;
    void *driver = NULL;
    uint32_t one = 1;
    return !CALL(zeInit, 0) && !CALL(zeDriverGet, &one, &driver) && !CALL(zeDeviceGet, driver, &one, &device) &&
           !CALL(zeContextCreate, driver, &(struct context_desc){.type = CONTEXT_DESC}, &context);
}

static void write_kernel(const char *name, FILE *json) {
    fputs("{\"name\": ", json);
    write_string(name, json);
    void *kernel = NULL;
    int status = CALL(zeKernelCreate, module, &(struct kernel_desc){.type = KERNEL_DESC, .name = name}, &kernel);
    if (status) {
        fprintf(json, ", \"status\": \"%#x\"}", status);
        return;
    }
    struct kernel_properties found = {.type = KERNEL_PROPERTIES};
    CALL(zeKernelGetProperties, kernel, &found);
    fprintf(json, ", \"args\": %u, \"simd\": %u, \"slm\": %u, \"private\": %u, \"spill\": %u}", found.args, found.simd,
            found.slm, found.private, found.spill);
    CALL(zeKernelDestroy, kernel);
}

void load(const void *bytes, size_t size, FILE *json) {
    void *build_log = NULL;
    struct module_desc description = {.type = MODULE_DESC, .format = FORMAT_NATIVE, .size = size, .bytes = bytes};
    int status = CALL(zeModuleCreate, context, device, &description, &module, &build_log);
    static char log[1 << 22];
    size_t log_size = sizeof log;
    if (build_log) CALL(zeModuleBuildLogGetString, build_log, &log_size, log);
    write_verdict(status, log, json);

    uint32_t count = 0;
    if (!status) CALL(zeModuleGetKernelNames, module, &count, NULL);
    const char **names = calloc(count + 1, sizeof *names);
    if (count) CALL(zeModuleGetKernelNames, module, &count, names);
    for (uint32_t index = 0; index < count; index++) {
        fputs(index ? ", " : "", json);
        write_kernel(names[index], json);
    }
    fputs("]}", json);
}

bool save_image(const char *path) {
    size_t size = 0;
    if (!module || CALL(zetModuleGetDebugInfo, module, 0, &size, NULL)) return false;
    void *image = malloc(size + 1);
    FILE *file = fopen(path, "wb");
    return file && !CALL(zetModuleGetDebugInfo, module, 0, &size, image) && fwrite(image, 1, size, file) == size &&
           !fclose(file);
}
