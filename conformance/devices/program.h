/*
 * A program of the user's as a device. docs/programs.md has the protocol: the program greets, and
 * then for each case gets a block of memory on its standard input, and sends it back.
 */
#ifndef OPC_DEVICES_PROGRAM_H
#define OPC_DEVICES_PROGRAM_H

#include "conformance/devices/executor.h"
#include "datasets/source.h"

#define OPC_PROTOCOL 1

/* The most bytes of a line, of what comes before the greeting, and of the greeting. */
#define OPC_PROGRAM_LINE 8192
#define OPC_PROGRAM_BANNER (1 << 20)
#define OPC_PROGRAM_GREETING (8 << 20)

/*
 * Starts the command with the shell, and waits for its greeting. If the program ever ends, the
 * caller ends in the same way, so only a worker calls this.
 */
opc_status opc_program_open(const char *command, opc_executor **device);

/* Writes `dir`/request.bin: what the program is sent for this plan, which has been laid out. */
opc_status opc_program_write_request(opc_guarded *memory, const char *dir);

/* Takes the cases and examples out of a program's description; NULL if it has none. */
json_t *opc_program_take_offer(json_t *description);

/* The offered cases, or if there are none, those that are drawn around the examples. */
opc_status opc_program_cases(const json_t *offer, uint64_t seed, opc_case_visitor visit,
                             void *context);

/* What the program has sent, taken in pieces of any size. It trusts none of it. */
typedef struct {
    enum { OPC_IN_BANNER, OPC_IN_GREETING, OPC_AT_REST, OPC_IN_ANSWER, OPC_IN_BLOCK } state;
    char line[OPC_PROGRAM_LINE + 1];
    size_t length, total; /* of the line so far, and of all lines */
    json_t *greeting;     /* "name" and "profile" if given, and the lists "example" and "case" */

    uint8_t *block;
    size_t bytes, filled;
    opc_run_status answer;
    opc_run_error *error;
} opc_program_reader;

void opc_program_reader_start(opc_program_reader *reader);

/* For a reader at rest: the next bytes answer a request, whose block they may replace. */
void opc_program_reader_expect(opc_program_reader *reader, uint8_t *block, size_t bytes,
                               opc_run_error *error);

/* Refuses bytes that break the protocol. A whole greeting or answer leaves the reader at rest. */
opc_status opc_program_reader_take(opc_program_reader *reader, const char *data, size_t bytes);

#endif
