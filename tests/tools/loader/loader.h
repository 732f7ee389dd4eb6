// What the loader needs from the code for one API. Run the loader through `runtime-load`.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

// Starts the driver on the simulated device.
bool open_device(void *library);

// Loads a binary, creates its kernels, and writes the result as a JSON object.
void load(const void *bytes, size_t size, FILE *json);

// Saves the last module as the driver would hand it to a debugger.
bool save_image(const char *path);

void write_string(const char *text, FILE *json);

// Writes the keys that both APIs have, up to the start of the list of kernels.
void write_verdict(int status, const char *log, FILE *json);
