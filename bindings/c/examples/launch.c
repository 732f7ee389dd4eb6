// From a fat binary to a linked kernel and its payload. It compiles as C and as C++.
//
//   cc launch.c $(pkg-config --cflags --libs zebin) && ./a.out vector.fat.26.27.ar b580
//
// The addresses are made up, and nothing runs on a GPU.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zebin.h>

#define TRY(call) if ((call) != ZEBIN_STATUS_OK) return fprintf(stderr, "%s\n", zebin_last_error()), 1

int main(int argc, char **argv) {
    static uint8_t file[1 << 20];
    FILE *stream = argc == 3 ? fopen(argv[1], "rb") : NULL;
    if (!stream) return fprintf(stderr, "usage: launch FILE DEVICE\n"), 2;
    size_t size = fread(file, 1, sizeof file, stream);
    fclose(stream);

    ZebinSelection selection;
    TRY(zebin_select(file, size, argv[2], &selection));
    if (selection.verdict != ZEBIN_VERDICT_NATIVE) return fprintf(stderr, "%s\n", selection.reason), 1;
    ZebinModule *module;
    TRY(zebin_module_open(selection.bytes.data, selection.bytes.size, &module));

    ZebinLinkInfo link;
    TRY(zebin_link_info(module, &link));
    uint64_t *addresses = (uint64_t *)calloc(link.segment_count, sizeof *addresses);
    for (size_t i = 0; i < link.segment_count; i++) addresses[i] = (uint64_t)(i + 1) << 32;
    ZebinPlacement placement = {addresses, link.segment_count, NULL, 0, 0};
    for (size_t i = 0; i < link.segment_count; i++) {
        ZebinSegment segment;
        TRY(zebin_link_segment(module, i, &segment));
        uint8_t *memory = (uint8_t *)malloc(segment.size);
        TRY(zebin_link_load(module, i, &placement, memory, segment.size));
        printf("linked %.*s, %d bytes\n", (int)segment.name.size, segment.name.data, (int)segment.size);
        free(memory);
    }
    free(addresses);

    int32_t count = 1024;
    ZebinArgument arguments[4];
    memset(arguments, 0, sizeof arguments);
    for (int i = 0; i < 3; i++) arguments[i].buffer.address = 0xa000 + 0x1000 * i;
    arguments[3].kind = ZEBIN_ARGUMENT_KIND_VALUE;
    arguments[3].value.data = (const uint8_t *)&count;
    arguments[3].value.size = sizeof count;
    ZebinNdRange range = {1, {64, 1, 1}, {1024, 1, 1}, {0, 0, 0}};
    ZebinLaunch launch;
    memset(&launch, 0, sizeof launch);
    launch.range = range;
    launch.arguments = arguments;
    launch.argument_count = 4;

    size_t index;
    ZebinKernel kernel;
    uint8_t payload[4096];
    uint32_t slm_bytes;
    TRY(zebin_kernel_find(module, "add", &index));
    TRY(zebin_kernel_info(module, index, &kernel));
    TRY(zebin_launch_payload(module, index, &launch, payload, sizeof payload, &size, &slm_bytes));
    printf("add: SIMD%u, payload ", kernel.requirements.simd);
    for (size_t i = 0; i < size; i++) printf("%02x", payload[i]);
    printf("\n");
    return zebin_module_close(module);
}
