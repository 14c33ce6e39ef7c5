#include "datasets/fuzz/target.h"
#include "datasets/source.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    opc_read_case_file(opc_fuzz_file("input", data, size), opc_fuzz_case, &(int){0});
    return 0;
}
