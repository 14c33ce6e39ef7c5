#include <stdlib.h>

#include "datasets/fuzz/target.h"
#include "datasets/npy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = opc_fuzz_file("input", data, size);
    for (opc_type type = 0; type < OPC_TYPES; type++) {
        opc_tensor tensor = {.name = "src", .type = type, .shape = {2, {2, 3}}};
        void *dense = malloc(opc_bytes(&tensor));
        opc_npy_read(path, &tensor, dense);
        free(dense);
    }
    return 0;
}
