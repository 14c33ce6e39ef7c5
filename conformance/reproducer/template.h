/* Writes an embedded file, less the parts that a reproducer does not need. */
#ifndef OPC_TEMPLATE_H
#define OPC_TEMPLATE_H

#include <stdio.h>

#include "conformance/reproducer/reproducer.h"

/* What a line "//write NAME" stands for. */
typedef struct {
    const char *name;
    void (*write)(FILE *out, const opc_reproduction *what);
} opc_template_part;

/*
 * The lines between "//if TAG", perhaps "//else", and "//end" depend on whether `tags` holds
 * " TAG ". `parts` ends with a row of zeros.
 */
void opc_write_template(FILE *out, const char *name, const char *tags,
                        const opc_template_part *parts, const opc_reproduction *what);

/* host.c: repro.c, the host program. */
void opc_write_host_program(FILE *out, const opc_reproduction *what);

/* The name of a program's files, without an extension. */
static inline const char *opc_program_file(int program)
{
    return program ? "post" : "kernel";
}

static inline bool opc_is_padded(const opc_tensor *tensor)
{
    return opc_packed_size(tensor) != opc_bytes(tensor);
}

#endif
