/* The files that are compiled into the program as text, and those of --kernel-dir. */
#ifndef OPC_FILES_H
#define OPC_FILES_H

#include "ref/core/base.h"

typedef struct {
    const char *name, *text;
} opc_embedded_file;

/* Made by embed.awk, and ended by a row of zeros. */
extern const opc_embedded_file opc_embedded_files[];

/* The embedded files, less those that a user's folder replaces. A zeroed one replaces none. */
typedef struct {
    char *replacement[256];
} opc_files;

/* Looks for .cl files at any depth. It refuses one that replaces nothing, and a folder without any.
 */
opc_status opc_files_replace(opc_files *files, const char *dir);
void opc_files_release(opc_files *files);

/* For a name that exists. */
const char *opc_files_text(const opc_files *files, const char *name);

bool opc_is_kernel_file(const char *name);

#endif
