#include "conformance/report/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "conformance/report/condition.h"
#include "datasets/lines.h"

#define RESULTS "results.jsonl"

opc_path opc_path_in(const char *dir, const char *format, ...)
{
    opc_path path;
    opc_text text = opc_text_over(path.text, sizeof path.text);
    opc_text_add(&text, "%s/", dir);
    va_list args;
    va_start(args, format);
    vsnprintf(path.text + text.length, text.size - text.length, format, args);
    va_end(args);
    return path;
}

opc_status opc_folder_read(const char *dir, opc_check_visitor visit, void *context)
{
    opc_check_reader reader = {.visit = visit, .context = context};
    return opc_read_lines(opc_path_in(dir, RESULTS).text, opc_check_read_line, &reader);
}

static opc_status make_folders(const char *dir)
{
    opc_path path = opc_path_in(dir, ".");
    for (char *slash = path.text; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path.text, 0777) != 0 && errno != EEXIST)
            return opc_fail("cannot make the folder %s: %m", path.text);
    }
    return OPC_OK;
}

static bool is_dots(const struct dirent *entry)
{
    return !strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..");
}

/* A file that a run writes, perhaps under its name as a staged one. */
static bool is_ours(const char *name)
{
    char whole[NAME_MAX + 1];
    size_t length = strlen(name);
    bool staged = *name == '.' && length > 6 && !strcmp(name + length - 5, ".part");
    snprintf(whole, sizeof whole, "%.*s", (int)(staged ? length - 6 : length), name + staged);
    return opc_is_among(RESULTS ",run.json,report.html,junit.xml,failures.csv,failures,"
                                "known-faults.txt,certificate.txt",
                        whole);
}

static opc_status require_empty(const char *dir, bool but_for_results)
{
    DIR *folder = opendir(dir);
    if (!folder)
        return opc_fail("cannot write results to %s: %m", dir);
    const struct dirent *entry;
    while ((entry = readdir(folder)) &&
           (is_dots(entry) || (but_for_results && is_ours(entry->d_name))))
        continue;
    opc_status status = OPC_OK;
    if (entry && but_for_results)
        status = opc_fail("%s holds %s, which no run wrote, so --overwrite leaves it alone", dir,
                          entry->d_name);
    else if (entry)
        status = opc_fail("%s is not empty: it holds %s; name a new folder", dir, entry->d_name);
    closedir(folder);
    return status;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about, (void)kind;
    bool holds_lock = place->level == 1 && !strcmp(path + place->base, RESULTS);
    return place->level == 0 || holds_lock ? 0 : remove(path);
}

static opc_status clear_results(opc_journal *journal)
{
    const char *dir = journal->dir;
    if (journal->bytes && access(opc_path_in(dir, "run.json").text, F_OK) != 0)
        return opc_fail("%s is not a results folder, so --overwrite leaves it alone", dir);
    OPC_TRY(require_empty(dir, true));
    journal->bytes = 0;
    if (ftruncate(journal->file, 0) ||
        nftw(opc_path_in(dir, ".").text, remove_entry, 8, FTW_DEPTH | FTW_PHYS))
        return opc_fail("cannot clear %s: %m", dir);
    return OPC_OK;
}

bool opc_is_inside(const char *path, const char *dir)
{
    char inner[PATH_MAX], outer[PATH_MAX];
    return realpath(path, inner) && realpath(dir, outer) && !strncmp(inner, outer, strlen(outer)) &&
           strchr("/", inner[strlen(outer)]);
}

opc_status opc_journal_open(opc_journal *journal, const char *dir, opc_earlier_results earlier)
{
    *journal = (opc_journal){.file = -1};
    if (!*dir)
        return opc_fail("the results folder's name is empty");
    OPC_TRY(make_folders(dir));
    opc_path path = opc_path_in(dir, RESULTS);
    bool exists = access(path.text, F_OK) == 0;
    if (!exists)
        OPC_TRY(require_empty(dir, false));
    int file =
        open(path.text, O_RDWR | O_APPEND | O_CLOEXEC | (exists ? 0 : O_CREAT | O_EXCL), 0666);
    if (file < 0)
        return opc_fail("cannot write %s: %m", path.text);
    *journal = (opc_journal){dir, file, lseek(file, 0, SEEK_END)};
    /* Some cluster file systems have no locks; only a lock that another holds stops the run. */
    if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return opc_fail("another run is writing to %s", dir);
    if (exists && earlier == OPC_KEEP_RESULTS)
        return opc_fail("%s already holds results; name a new folder, replace them with "
                        "--overwrite, or go on with that run's command and --resume",
                        dir);
    return exists && earlier == OPC_REPLACE_RESULTS ? clear_results(journal) : OPC_OK;
}

static opc_status journal_error(const opc_journal *journal)
{
    return opc_fail("cannot write %s/" RESULTS ": %m", journal->dir);
}

opc_status opc_journal_mend(opc_journal *journal)
{
    for (char last; journal->bytes; journal->bytes--) {
        if (pread(journal->file, &last, 1, journal->bytes - 1) != 1)
            return journal_error(journal);
        if (last == '\n')
            break;
    }
    return ftruncate(journal->file, journal->bytes) ? journal_error(journal) : OPC_OK;
}

static bool write_all(int file, const char *data, size_t bytes)
{
    while (bytes) {
        ssize_t written = TEMP_FAILURE_RETRY(write(file, data, bytes));
        if (written < 0)
            return false;
        data += written;
        bytes -= (size_t)written;
    }
    return true;
}

opc_status opc_journal_add(opc_journal *journal, const opc_check *check)
{
    char line[OPC_MAX_TEXT_LINE];
    json_t *object = opc_check_to_json(check);
    size_t bytes = json_dumpb(object, line, sizeof line, JSON_COMPACT | JSON_REAL_PRECISION(7));
    json_decref(object);
    if (!bytes)
        return opc_no_memory();
    if (bytes >= sizeof line)
        return opc_fail("the result of %s is past the limit of %zu bytes", check->id, sizeof line);
    line[bytes++] = '\n';
    if (write_all(journal->file, line, bytes)) {
        journal->bytes += (off_t)bytes;
        return OPC_OK;
    }
    int cause = errno;
    opc_journal_mend(journal);
    errno = cause;
    return journal_error(journal);
}

opc_status opc_journal_sync(const opc_journal *journal)
{
    return fsync(journal->file) ? journal_error(journal) : OPC_OK;
}

void opc_journal_close(opc_journal *journal)
{
    if (journal->dir)
        close(journal->file);
    journal->dir = NULL;
}

opc_status opc_staged_open(opc_staged *file, const char *dir, const char *name)
{
    file->path = opc_path_in(dir, "%s", name);
    file->temporary = opc_path_in(dir, ".%s.part", name);
    file->out = fopen(file->temporary.text, "we");
    return file->out ? OPC_OK : opc_fail("cannot write %s: %m", file->path.text);
}

opc_status opc_staged_commit(opc_staged *file)
{
    opc_status status = OPC_OK;
    if (fflush(file->out) || ferror(file->out) || fsync(fileno(file->out)) ||
        rename(file->temporary.text, file->path.text))
        status = opc_fail("cannot write %s: %m", file->path.text);
    opc_staged_discard(file);
    return status;
}

void opc_staged_discard(opc_staged *file)
{
    if (file->out) {
        fclose(file->out);
        unlink(file->temporary.text);
    }
    file->out = NULL;
}

static opc_status copy_file(const char *from, const char *to)
{
    int source = open(from, O_RDONLY | O_CLOEXEC);
    int target = source < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    ssize_t sent = -1;
    while (target >= 0 && (sent = sendfile(target, source, NULL, 1 << 30)) > 0)
        continue;
    opc_status status = sent ? opc_fail("cannot copy %s to %s: %m", from, to) : OPC_OK;
    if (source >= 0)
        close(source);
    if (target >= 0)
        close(target);
    return status;
}

/* Copies plain files and folders, and leaves alone those that are there already. */
static opc_status copy_tree(const char *from, const char *to)
{
    struct stat about;
    if (lstat(from, &about) != 0 || (!S_ISDIR(about.st_mode) && !S_ISREG(about.st_mode)))
        return OPC_OK;
    if (S_ISREG(about.st_mode))
        return copy_file(from, to);
    OPC_TRY(make_folders(to));
    DIR *folder = opendir(from);
    if (!folder)
        return opc_fail("cannot read %s: %m", from);
    opc_status status = OPC_OK;
    for (const struct dirent *entry; status == OPC_OK && (entry = readdir(folder));) {
        opc_path target = opc_path_in(to, "%s", entry->d_name);
        if (access(target.text, F_OK) != 0)
            status = copy_tree(opc_path_in(from, "%s", entry->d_name).text, target.text);
    }
    closedir(folder);
    return status;
}

opc_status opc_copy_failures(const char *from, const char *to)
{
    return copy_tree(opc_path_in(from, "failures").text, opc_path_in(to, "failures").text);
}

json_t *opc_read_reduction(const char *dir, const char *name)
{
    return dir ? json_load_file(opc_path_in(dir, "failures/%s/reduction.json", name).text, 0, NULL)
               : NULL;
}
