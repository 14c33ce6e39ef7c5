#include "ref/tests/guarded.h"

#include <sys/mman.h>
#include <unistd.h>

#include "ref/core/fill.h"
#include "ref/tests/support.h"

/* A mapping is a page that holds its length, the pages of the buffer, and the guard. */
void *opc_guarded_alloc(size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t length = (size_t)opc_round_up((int64_t)bytes, (int64_t)page) + 2 * page;
    char *start = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start + length - page, page, PROT_NONE))
        ck_abort_msg("cannot map %zu bytes", length);
    memcpy(start, &length, sizeof length);
    return start + length - page - bytes;
}

void opc_guarded_free(const void *buffer)
{
    if (!buffer)
        return;
    size_t page = (size_t)sysconf(_SC_PAGESIZE), length;
    char *start = (char *)buffer - (uintptr_t)buffer % page - page;
    memcpy(&length, start, sizeof length);
    munmap(start, length);
}

void opc_guarded_inputs(const opc_case *c, opc_inputs *inputs)
{
    *inputs = (opc_inputs){.generated = true};
    for (int i = 0; i < c->inputs; i++) {
        void *data = opc_guarded_alloc(opc_bytes(&c->input[i]));
        opc_fill_input(c, i, data);
        inputs->data[i] = data;
    }
}

void opc_guarded_inputs_release(opc_inputs *inputs)
{
    for (int i = 0; i < OPC_MAX_INPUTS; i++)
        opc_guarded_free(inputs->data[i]);
    *inputs = (opc_inputs){0};
}
