#include "conformance/devices/program.h"

#include <stdlib.h>

#include "datasets/fuzz/target.h"

#define BLOCK_BYTES 16

/* What the harness takes on trust from a reader at rest. */
static void check_at_rest(const opc_program_reader *reader)
{
    char *text = json_dumps(reader->greeting, 0);
    if (!text)
        abort();
    free(text);
    if (!reader->error)
        return;
    if (reader->answer == OPC_RAN ? reader->filled != BLOCK_BYTES
                                  : !reader->error->cause[0] || !reader->error->reason[0])
        abort();
}

/* The first byte is the size of the pieces. A request goes out whenever the reader is at rest. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static opc_program_reader reader;
    static opc_run_error error;
    uint8_t *block = malloc(BLOCK_BYTES);
    opc_program_reader_start(&reader);
    for (size_t at = 1, piece; at < size; at += piece) {
        piece = (size_t)opc_min(1 + data[0], (int64_t)(size - at));
        if (opc_program_reader_take(&reader, (const char *)data + at, piece) != OPC_OK)
            break;
        if (reader.state == OPC_AT_REST) {
            check_at_rest(&reader);
            error.cause[0] = error.reason[0] = '\0';
            opc_program_reader_expect(&reader, block, BLOCK_BYTES, &error);
        }
    }
    json_decref(reader.greeting);
    free(block);
    return 0;
}
