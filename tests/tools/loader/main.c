// Gives each file to the driver in a process of its own, so that a crash is that file's verdict and nothing more.
#include "loader.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum stage { STARTING, LOADING, ANSWERED, DONE };

// The parent reads this after the child has ended, to tell a crash of the driver from a failure of the harness.
static enum stage *stage;

void write_string(const char *text, FILE *json) {
    fputc('"', json);
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        bool is_plain = *next >= ' ' && *next <= '~' && *next != '"' && *next != '\\';
        fprintf(json, is_plain ? "%c" : "\\u%04x", *next);
    }
    fputc('"', json);
}

void write_verdict(int status, const char *log, FILE *json) {
    const char *verdict = status ? "rejected" : strstr(log, "recompiled from IR") ? "recompiled" : "native";
    fprintf(json, "{\"verdict\": \"%s\", \"status\": %d, \"log\": ", verdict, status);
    write_string(log, json);
    fputs(", \"kernels\": [", json);
}

static void *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END)) return NULL;
    *size = ftell(file);
    rewind(file);
    void *bytes = malloc(*size + 1);
    return bytes && fread(bytes, 1, *size, file) == *size ? bytes : NULL;
}

static void examine(const char *path) {
    // The driver prints on standard output too, so the answer gets a stream of its own.
    FILE *answer = fdopen(dup(STDOUT_FILENO), "w");
    dup2(STDERR_FILENO, STDOUT_FILENO);
    size_t size;
    void *bytes = read_file(path, &size);
    void *library = dlopen(getenv("DRIVER_LIBRARY"), RTLD_NOW);
    if (!bytes || !library || !open_device(library)) return;

    char *text;
    size_t length;
    FILE *json = open_memstream(&text, &length);
    *stage = LOADING;
    load(bytes, size, json);
    *stage = ANSWERED;
    if (fclose(json) || fprintf(answer, "%s\n", text) < 0 || fflush(answer)) return;

    const char *image = getenv("LOADED_IMAGE");
    if (!image || save_image(image)) *stage = DONE;
}

static bool has_crashed(int status) {
    if (*stage != LOADING || !WIFSIGNALED(status)) return false;
    int signal = WTERMSIG(status);
    return signal == SIGABRT || signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL;
}

int main(int count, char **paths) {
    stage = mmap(NULL, sizeof *stage, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (int index = 1; index < count; index++) {
        *stage = STARTING;
        pid_t child = fork();
        if (child == 0) {
            examine(paths[index]);
            _Exit(0);
        }
        int status = 0;
        waitpid(child, &status, 0);
        if (has_crashed(status)) {
            printf("{\"verdict\": \"crashed\", \"status\": %d, \"log\": \"\", \"kernels\": []}\n", WTERMSIG(status));
            fflush(stdout);
        } else if (*stage != DONE) {
            const char *failure = *stage == STARTING ? "cannot read it or simulate the device" : "cannot finish";
            fprintf(stderr, "runtime-load: %s: %s\n", paths[index], failure);
            return 2;
        }
    }
    return 0;
}
