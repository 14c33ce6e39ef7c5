#include "datasets/lines.h"
#include "datasets/source.h"

typedef struct {
    opc_case_visitor visit;
    void *context;
} reader;

static opc_status take_line(void *context, char *line, int64_t number)
{
    (void)number;
    const reader *r = context;
    line[strcspn(line, "#")] = '\0';
    /* The parser's message would show such a character just as it shows the right one. */
    for (const char *at = line; *at; at++)
        if (*at & 0x80)
            return opc_fail("a character that is not ASCII, such as a no-break space or a "
                            "multiplication sign, follows '%.*s'",
                            (int)(at - line), line);
    opc_case c;
    OPC_TRY(opc_case_read(line, &c));
    return r->visit(r->context, &c);
}

opc_status opc_read_case_file(const char *path, opc_case_visitor visit, void *context)
{
    return opc_read_lines(path, take_line, &(reader){visit, context});
}
