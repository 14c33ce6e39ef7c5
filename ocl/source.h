/* Kernel files, and the text of a stage's program. */
#ifndef OPC_SOURCE_TEXT_H
#define OPC_SOURCE_TEXT_H

#include <stdio.h>

#include "ocl/plan.h"

typedef struct {
    const char *name, *text;
} opc_embedded_file;

/* Made by embed.awk, and ended by a row of zeros. */
extern const opc_embedded_file opc_embedded_files[];

/* The embedded files, less those that a user's folder replaces. A zeroed one replaces none. */
typedef struct {
    char *replacement[64];
} opc_files;

/* Looks for .cl files at any depth. It refuses one that replaces nothing, and a folder without any.
 */
opc_status opc_files_replace(opc_files *files, const char *dir);
void opc_files_release(opc_files *files);

/* For a name that exists. */
const char *opc_files_text(const opc_files *files, const char *name);

bool opc_is_kernel_file(const char *name);

/* The whole program: it includes nothing, and needs no -D option. */
void opc_write_program(FILE *out, const opc_stage *stage, opc_build build, const opc_files *files);

/* Equal for stages whose programs and options are equal, in any process. */
uint64_t opc_program_key(const opc_stage *stage, opc_build build);

#endif
