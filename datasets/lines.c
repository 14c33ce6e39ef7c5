#include "datasets/lines.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\f\v"

/* Unlike getline(), it stops at the limit, so a file with no line ends is refused quickly. */
static opc_status next_line(FILE *file, char *line)
{
    size_t length = 0;
    int byte;
    while ((byte = getc(file)) != EOF && byte != '\n' && byte != '\r') {
        if (!byte)
            return opc_fail("a NUL byte: this is UTF-16 or binary data; save it as UTF-8 text");
        if (length == OPC_MAX_TEXT_LINE)
            return opc_fail("the line is past the limit of %d bytes", OPC_MAX_TEXT_LINE);
        line[length++] = (char)byte;
    }
    if (byte == '\r' && (byte = getc(file)) != '\n')
        ungetc(byte, file);
    line[length] = '\0';
    return ferror(file) ? opc_fail("%s", strerror(errno)) : OPC_OK;
}

static char *trimmed(char *line)
{
    /* Files joined with cat have a mark at the start of each part. */
    if (!strncmp(line, "\xef\xbb\xbf", 3))
        line += 3;
    line += strspn(line, BLANKS);
    for (size_t end = strlen(line); end && strchr(BLANKS, line[end - 1]);)
        line[--end] = '\0';
    return line;
}

static opc_status read_stream(FILE *file, const char *name, opc_line_visitor visit, void *context)
{
    char *buffer = malloc(OPC_MAX_TEXT_LINE + 1);
    opc_status status = buffer ? OPC_OK : opc_no_memory();
    for (int64_t number = 1; status == OPC_OK && !feof(file); number++) {
        status = next_line(file, buffer);
        if (status == OPC_OK) {
            char *line = trimmed(buffer);
            if (*line && *line != '#')
                status = visit(context, line, number);
        }
        if (status != OPC_OK)
            opc_set_error("%s:%" PRId64 ": %s", name, number, opc_error());
    }
    free(buffer);
    return status;
}

opc_status opc_read_lines(const char *path, opc_line_visitor visit, void *context)
{
    if (!strcmp(path, "-"))
        return read_stream(stdin, "standard input", visit, context);
    FILE *file = fopen(path, "re");
    if (!file)
        return opc_fail("%s: %s", path, strerror(errno));
    opc_status status = read_stream(file, path, visit, context);
    fclose(file);
    return status;
}
