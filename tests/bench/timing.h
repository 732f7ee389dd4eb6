// Reads a file, and prints the best time of about a second's worth of calls.
#include <stdint.h>
#include <stdio.h>
#include <time.h>

static uint8_t file[64 << 20];
static size_t file_size;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static int print_best_time(const char *path, void (*work)(void)) {
    FILE *stream = fopen(path, "rb");
    if (!stream) return 2;
    file_size = fread(file, 1, sizeof file, stream);
    double best = 1e9;
    for (double started = now(), start = started; start < started + 1; start = now()) {
        work();
        double taken = now() - start;
        if (taken < best) best = taken;
    }
    return printf("\n%.9f\n", best) < 0;
}
