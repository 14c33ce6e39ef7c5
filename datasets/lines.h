/* Reads a text file that a user has saved or typed, a line at a time. */
#ifndef OPC_LINES_H
#define OPC_LINES_H

#include "ref/core/base.h"

#define OPC_MAX_TEXT_LINE 65536

/* May change `line`. Any status but OPC_OK stops the reader, which returns it. */
typedef opc_status (*opc_line_visitor)(void *context, char *line, int64_t number);

/*
 * Passes on each line without its end (LF, CRLF or CR), byte-order mark and outer blanks. Skips
 * blank lines and those that start with #. "-" is standard input. Every error, the visit's too,
 * starts with the file and line.
 */
opc_status opc_read_lines(const char *path, opc_line_visitor visit, void *context);

#endif
