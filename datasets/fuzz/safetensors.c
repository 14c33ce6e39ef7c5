#include <stdlib.h>

#include "datasets/fuzz/target.h"
#include "datasets/safetensors.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    opc_safetensors reader;
    FILE *file = fopen(opc_fuzz_file("input", data, size), "rbe");
    if (opc_safetensors_open(&reader, file) == OPC_OK) {
        for (opc_type type = 0; type < OPC_TYPES; type++) {
            opc_tensor tensor = {.name = "dst", .type = type, .shape = {2, {2, 3}}};
            void *dense;
            opc_safetensors_read(&reader, "dst", &tensor, &dense);
            free(dense);
        }
        char hex[OPC_SHA256_HEX + 1];
        opc_safetensors_hash(&reader, hex);
    }
    opc_safetensors_close(&reader);
    return 0;
}
