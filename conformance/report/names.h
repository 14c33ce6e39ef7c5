/* The names of checks, ID[/VARIANT[/BUILD]][@DEVICE], and the lines of lists that hold them. */
#ifndef OPC_NAMES_H
#define OPC_NAMES_H

#include <stdio.h>

#include "conformance/report/check.h"

/* A part that is left out is NULL. `variant` is a label: see opc_label_of(). */
typedef struct {
    const char *id, *variant, *build, *device;
} opc_check_name;

/* Cuts up `text`, and borrows from it. */
opc_status opc_check_name_read(char *text, opc_check_name *name);

/* Fails, saying why, if no check can have this name. */
opc_status opc_check_name_validate(const opc_check_name *name);

/* Leaves the device aside. */
bool opc_check_name_fits(const opc_check_name *name, const opc_check *check);

void opc_put_check_name(FILE *out, const opc_check *check);

#define OPC_ANY_OUTCOME ((1 << OPC_OUTCOMES) - 1)
#define OPC_TWO_STATUSES (-1)

/* Reads a line name,Status. `allows` gets a bit for each outcome, or 0 if the line is no entry. */
opc_status opc_list_line_read(char *line, opc_check_name *name, int *allows);

/* The line of CSV that makes a list expect this failure. */
void opc_put_list_line(FILE *out, const opc_check *check);

#endif
