/* The files of a results folder. However the program ends, what they hold can be read. */
#ifndef OPC_FOLDER_H
#define OPC_FOLDER_H

#include <limits.h>
#include <stdio.h>
#include <sys/types.h>

#include "conformance/report/check.h"

/* Longer than any path that opens, so that one which was cut short gives an error. */
typedef struct {
    char text[PATH_MAX + 1];
} opc_path;

opc_path opc_path_in(const char *dir, const char *format, ...) OPC_PRINTF(2, 3);

/* Passes on the checks of a folder's results.jsonl. */
opc_status opc_folder_read(const char *dir, opc_check_visitor visit, void *context);

/* results.jsonl, locked against other runs and open for adding to. */
typedef struct {
    const char *dir;
    int file;
    off_t bytes; /* of whole lines */
} opc_journal;

/* What becomes of results that a folder holds already. One that holds anything else is refused. */
typedef enum { OPC_KEEP_RESULTS, OPC_RESUME_RESULTS, OPC_REPLACE_RESULTS } opc_earlier_results;

/* Makes the folder if need be. */
opc_status opc_journal_open(opc_journal *journal, const char *dir, opc_earlier_results earlier);

/* Whether a path that exists is the folder, or lies in it. */
bool opc_is_inside(const char *path, const char *dir);

/* Cuts off a last line that is not whole. */
opc_status opc_journal_mend(opc_journal *journal);

/* Writes a whole line or nothing. */
opc_status opc_journal_add(opc_journal *journal, const opc_check *check);

opc_status opc_journal_sync(const opc_journal *journal);
void opc_journal_close(opc_journal *journal);

/* A file that takes its name only once it is whole. */
typedef struct {
    opc_path path, temporary;
    FILE *out;
} opc_staged;

opc_status opc_staged_open(opc_staged *file, const char *dir, const char *name);
opc_status opc_staged_commit(opc_staged *file);
void opc_staged_discard(opc_staged *file); /* harmless after a commit, and on a zeroed one */

/* Copies the findings' folders, failures/NAME, that `to` lacks. */
opc_status opc_copy_failures(const char *from, const char *to);

/* A finding's reduction.json, or NULL. */
json_t *opc_read_reduction(const char *dir, const char *name);

#endif
