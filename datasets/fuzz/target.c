#include "datasets/fuzz/target.h"

#include <stdlib.h>

#include "datasets/golden/format.h"

const char *opc_fuzz_file(const char *name, const void *data, size_t size)
{
    remove(name); /* some file systems flush a file that is truncated and written again */
    FILE *file = fopen(name, "wbe");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file))
        abort();
    return name;
}

opc_status opc_fuzz_case(void *count, const opc_case *c)
{
    opc_case again;
    if (opc_case_read(c->line, &again) != OPC_OK || strcmp(again.line, c->line) != 0)
        abort();
    char buffer[OPC_PARAMS_ROOM];
    opc_text text = opc_text_over(buffer, sizeof buffer);
    opc_text_add_params(&text, c);
    json_t *params = json_loads(buffer, JSON_REJECT_DUPLICATES, NULL);
    if (!params)
        abort();
    json_decref(params);
    return ++*(int *)count < 8 ? OPC_OK : opc_fail("enough");
}
