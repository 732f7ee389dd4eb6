// What the example leaves out: errors, null pointers, notes, arguments, imports, globals and printf.
#undef NDEBUG
#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <zebin.h>

#define OK(call) assert((call) == ZEBIN_STATUS_OK)
#define INVALID(call) assert((call) == ZEBIN_STATUS_INVALID_INPUT && strstr(zebin_last_error(), "null"))
#define IS(text, literal) ((text).size == strlen(literal) && !memcmp((text).data, literal, (text).size))

static uint8_t file[1 << 16], memory[1 << 16];

int main(int argc, char **argv) {
    FILE *stream = argc == 2 ? fopen(argv[1], "rb") : NULL;  // library.bmg-g21.26.27.bin
    size_t file_size = fread(file, 1, sizeof file, stream), size, index;
    fclose(stream);

    ZebinModule *module;
    ZebinSelection selection;
    assert(zebin_module_open((const uint8_t *)"CTNI", 4, &module) == ZEBIN_STATUS_NOT_ZEBIN);
    assert(zebin_module_open(file, 100, &module) == ZEBIN_STATUS_MALFORMED);
    assert(zebin_select(file, file_size, "nonesuch", &selection) == ZEBIN_STATUS_NOT_FOUND);
    OK(zebin_select(file, file_size, "A770", &selection));
    assert(selection.verdict == ZEBIN_VERDICT_RECOMPILED && strstr(selection.reason, "bmg-g21"));
    OK(zebin_module_open(file, file_size, &module));

    ZebinModuleInfo info;
    OK(zebin_module_info(module, &info));
    assert(info.ip_version == 0x05004000 && info.iab_version == 1 && IS(info.zeinfo_version, "1.73") && info.kernel_count == 2);

    ZebinKernel kernel;
    ZebinDeclaration declaration;
    ZebinField field;
    OK(zebin_kernel_find(module, "imports", &index));
    OK(zebin_kernel_info(module, index, &kernel));
    assert(IS(kernel.name, "imports") && kernel.declared_count == 1);
    OK(zebin_kernel_declaration(module, index, 0, &declaration));
    assert(IS(declaration.type_name, "int*;8") && IS(declaration.address_qualifier, "__global"));
    OK(zebin_kernel_field(module, index, kernel.field_count - 1, &field));
    assert(zebin_kernel_field(module, index, kernel.field_count, &field) == ZEBIN_STATUS_NOT_FOUND);
    assert(zebin_kernel_info(module, 2, &kernel) == ZEBIN_STATUS_NOT_FOUND);

    ZebinLinkInfo link;
    ZebinText name;
    ZebinGlobal global;
    uint64_t addresses[8] = {0}, import = 0x1000;
    OK(zebin_link_info(module, &link));
    OK(zebin_link_import(module, 0, &name));
    OK(zebin_link_global(module, "fill", &global));
    assert(link.import_count == 1 && IS(name, "provided_elsewhere") && global.size > 0);
    ZebinPlacement placement = {addresses, link.segment_count, NULL, 0, 0};
    assert(zebin_link_load(module, index, &placement, memory, sizeof memory) == ZEBIN_STATUS_NOT_FOUND);
    placement.imports = &import, placement.import_count = 1;
    OK(zebin_link_load(module, index, &placement, memory, sizeof memory));

    ZebinLaunch launch = {.range = {1, {32, 1, 1}, {64, 1, 1}, {0}}, .addresses = {.printf_buffer = 1, .private_buffer = 2}};
    assert(zebin_launch_implicit_args(module, index, &launch, NULL, 0, &size) == ZEBIN_STATUS_BUFFER_TOO_SMALL && size == 192);
    OK(zebin_launch_implicit_args(module, index, &launch, memory, size, &size));
    assert(memory[0] == 140 && memory[1] == 1);
    OK(zebin_launch_local_id_table(module, index, &launch.range, memory, sizeof memory, &size));
    assert(size == 192 && memory[2] == 1);

    uint32_t record[] = {20, 0x7000, 0, 3, 42}, slm_bytes;
    char text[32];
    OK(zebin_printf_decode(module, 0x7000, (const uint8_t *)record, sizeof record, text, sizeof text, &size));
    assert(strstr(text, "42") && size == strlen(text) + 1);

    INVALID(zebin_module_open(NULL, 1, &module));
    INVALID(zebin_module_open(file, file_size, NULL));
    INVALID(zebin_select(file, file_size, NULL, &selection));
    INVALID(zebin_module_info(NULL, &info));
    INVALID(zebin_module_info(module, NULL));
    INVALID(zebin_kernel_find(module, NULL, &index));
    INVALID(zebin_link_load(module, 0, NULL, memory, sizeof memory));
    INVALID(zebin_link_load(module, 0, &placement, NULL, sizeof memory));
    INVALID(zebin_launch_payload(module, 0, NULL, memory, sizeof memory, &size, &slm_bytes));
    INVALID(zebin_launch_local_ids(module, 0, NULL, memory, sizeof memory, &size));
    INVALID(zebin_module_close(NULL));
    return zebin_module_close(module);
}
