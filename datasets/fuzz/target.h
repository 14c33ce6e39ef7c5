/* What the libFuzzer targets share. datasets/fuzz/run starts each in a folder of its own. */
#ifndef OPC_FUZZ_TARGET_H
#define OPC_FUZZ_TARGET_H

#include "ref/core/case.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Writes the file `name` into the current folder, and returns that name. */
const char *opc_fuzz_file(const char *name, const void *data, size_t size);

/*
 * A visit that aborts unless the case reads back from its canonical line and its params are JSON.
 * `count` is an int; it stops a source that yields many cases.
 */
opc_status opc_fuzz_case(void *count, const opc_case *c);

#endif
