#include "datasets/fuzz/target.h"
#include "datasets/source.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Without a slash, --batch reaches only this folder, where the input may include itself. */
    if (!memchr(data, '/', size))
        opc_read_benchdnn(opc_fuzz_file("input", data, size), opc_fuzz_case, &(int){0});
    return 0;
}
