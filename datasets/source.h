/* Cases from users' files and from the layer lists of real networks. */
#ifndef OPC_SOURCE_H
#define OPC_SOURCE_H

#include <stdio.h>

#include "ref/core/case.h"

/* Takes each case in turn. Any status but OPC_OK stops the source, which returns it. */
typedef opc_status (*opc_case_visitor)(void *context, const opc_case *c);

/* A case line a line, with # comments. "-" is standard input. Errors name the file and line. */
opc_status opc_read_case_file(const char *path, opc_case_visitor visit, void *context);

/* The problem files of oneDNN's benchdnn. What no case line can express is an error. */
opc_status opc_read_benchdnn(const char *path, opc_case_visitor visit, void *context);

/*
 * The same, for problems of `driver`, such as "deconv", until the file names another. With NULL,
 * each problem's form tells. Unless `skipped` is NULL, a problem that no line can express is named
 * there, and the rest go on.
 */
opc_status opc_read_benchdnn_as(const char *path, const char *driver, FILE *skipped,
                                opc_case_visitor visit, void *context);

/* The names that opc_network_cases() takes, ended by NULL. */
extern const char *const opc_networks[];

/* So many at the head of that list are small enough for the scalar code, and so for a level. */
#define OPC_LEVEL_NETWORKS 8

opc_status opc_network_cases(const char *name, opc_case_visitor visit, void *context);

#endif
