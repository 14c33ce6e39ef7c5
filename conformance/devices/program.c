#include "conformance/devices/program.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "datasets/golden.h"
#include "ref/core/params.h"
#include "ref/search/domain.h"

#define DRAWN_CASES 200 /* around each example */

/* A plan's regions, one after another, and the lines that describe them. */
typedef struct {
    char head[OPC_PARAMS_ROOM + OPC_MAX_LINE + 256 * OPC_MAX_BUFFERS];
    size_t head_bytes, start[OPC_MAX_BUFFERS + 1], bytes;
    uint8_t *block;
} request;

typedef struct {
    opc_executor base;
    pid_t pid;
    int to, from;
    opc_program_reader reader;
    request request;
    size_t example_count;
    opc_domain *examples;
} program;

static opc_status make_request(opc_guarded *m, request *r)
{
    for (int i = 0; i < m->regions; i++)
        r->start[i + 1] = r->start[i] + (size_t)opc_round_up((int64_t)m->bytes[i], 256);
    r->bytes = r->start[m->regions];
    free(r->block);
    if (!(r->block = opc_alloc(r->bytes)))
        return opc_no_memory();
    for (int i = 0; i < m->regions; i++) {
        memset(r->block + r->start[i] + m->bytes[i], 0,
               r->start[i + 1] - r->start[i] - m->bytes[i]);
        OPC_TRY(opc_guarded_fill(m, i, r->block + r->start[i]));
    }
    const opc_case *c = m->plan->c;
    opc_text head = opc_text_over(r->head, sizeof r->head);
    opc_text_add(&head, "case %s\nparams ", c->line);
    opc_text_add_params(&head, c);
    for (int i = 0; i <= c->inputs; i++) {
        const opc_tensor *t = opc_case_tensor(c, i == OPC_BUFFER_DST ? OPC_DST : i - 1);
        opc_text_add(&head, "\ntensor %s %s %s %zu %zu", t->name, opc_types[t->type].name,
                     opc_shape_text(&t->shape).text,
                     r->start[m->place[i].region] + m->place[i].start, opc_packed_size(t));
    }
    opc_text_add(&head, "\nrun %zu\n", r->bytes);
    r->head_bytes = head.length;
    return OPC_OK;
}

opc_status opc_program_write_request(opc_guarded *memory, const char *dir)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/request.bin", dir);
    request r = {.block = NULL};
    opc_status status = make_request(memory, &r);
    FILE *file = status == OPC_OK ? fopen(path, "wbe") : NULL;
    bool written = file && fputs(r.head, file) >= 0 && fwrite(r.block, r.bytes, 1, file);
    if ((file && fclose(file)) || (status == OPC_OK && !written))
        status = opc_fail("%s: %s", path, strerror(errno));
    free(r.block);
    return status;
}

/* The harness knows how to report a worker's death, so the worker dies as its program did. */
static void follow_if_ended(const program *p, int options)
{
    int status;
    if (waitpid(p->pid, &status, options) <= 0)
        return;
    /* A shell reports its child's signal in this way. */
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;
    if (number > 0 && number < SIGCHLD) {
        prctl(PR_SET_DUMPABLE, 0); /* the core file that helps is the program's */
        signal(number, SIG_DFL);
        raise(number);
    }
    _Exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + number);
}

static void send_some(const program *p, size_t *sent)
{
    const request *r = &p->request;
    size_t of_head = *sent < r->head_bytes ? *sent : r->head_bytes, of_block = *sent - of_head;
    struct iovec parts[] = {{(char *)r->head + of_head, r->head_bytes - of_head},
                            {r->block + of_block, r->bytes - of_block}};
    ssize_t written = writev(p->to, parts, OPC_COUNT(parts));
    if (written < 0 && errno == EPIPE)
        follow_if_ended(p, 0);
    *sent += (size_t)opc_max(written, 0);
}

/* Reads while it sends, so that nonsense is seen even if the program has stopped reading. */
static opc_status converse(program *p, size_t to_send)
{
    for (size_t sent = 0; sent < to_send || p->reader.state != OPC_AT_REST;) {
        struct pollfd fds[] = {{p->from, POLLIN, 0}, {sent < to_send ? p->to : -1, POLLOUT, 0}};
        /* A child of the program may hold the pipes open after its death. */
        if (poll(fds, OPC_COUNT(fds), 250) == 0)
            follow_if_ended(p, WNOHANG);
        if (fds[0].revents) {
            char buffer[65536];
            ssize_t got = read(p->from, buffer, sizeof buffer);
            if (got == 0)
                follow_if_ended(p, 0);
            OPC_TRY(opc_program_reader_take(&p->reader, buffer, (size_t)opc_max(got, 0)));
        } else if (fds[1].revents) {
            send_some(p, &sent);
        }
    }
    return OPC_OK;
}

static opc_run_status refuse(opc_run_error *error, opc_run_status status, const char *cause,
                             const char *lead)
{
    snprintf(error->cause, sizeof error->cause, "%s", cause);
    snprintf(error->reason, sizeof error->reason, "%s%s", lead, opc_error());
    return status;
}

static bool takes(const program *p, const opc_case *c)
{
    for (size_t i = 0; i < p->example_count; i++)
        if (opc_domain_compare(&p->examples[i], c) == OPC_OK)
            return true;
    return !p->example_count;
}

static opc_run_status run(opc_executor *device, opc_guarded *m, opc_run_error *error)
{
    program *p = (program *)device;
    request *r = &p->request;
    if (!takes(p, m->plan->c))
        return refuse(error, OPC_DECLINED, "", "");
    OPC_RUN_TRY(opc_run_check(make_request(m, r), error));
    opc_program_reader_expect(&p->reader, r->block, r->bytes, error);
    if (converse(p, r->head_bytes + r->bytes) != OPC_OK)
        return refuse(error, OPC_FAILED, "garbled reply", "the program broke the protocol: ");
    OPC_RUN_TRY(p->reader.answer);
    for (int i = m->regions - 1; i >= 0; i--)
        OPC_RUN_TRY(opc_run_check(opc_guarded_inspect(m, i, r->block + r->start[i]), error));
    return OPC_RAN;
}

static void close_program(opc_executor *device)
{
    program *p = (program *)device;
    close(p->to);
    close(p->from);
    json_decref(p->reader.greeting);
    free(p->request.block);
    free(p->examples);
    free(p);
}

static opc_status spawn(program *p, const char *command)
{
    int to[2], from[2];
    if (pipe2(to, O_CLOEXEC) || pipe2(from, O_CLOEXEC))
        return opc_fail("%s", strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, to[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, from[1], STDOUT_FILENO);
    char *argv[] = {"sh", "-c", (char *)command, NULL};
    int error = posix_spawn(&p->pid, "/bin/sh", &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(to[0]);
    close(from[1]);
    p->to = to[1];
    p->from = from[0];
    fcntl(p->to, F_SETFL, O_NONBLOCK);
    signal(SIGPIPE, SIG_IGN);
    return error ? opc_fail("%s", strerror(error)) : OPC_OK;
}

static opc_status describe(program *p, const char *command)
{
    json_t *description = p->base.description = p->reader.greeting, *example;
    json_t *defaults = json_pack("{ssssssso*}", "name", "program", "type", "program", "profile",
                                 opc_profile_names[OPC_PORTABLE], "command", json_string(command));
    json_object_update_missing(description, defaults);
    json_decref(defaults);
    const char *name = json_string_value(json_object_get(description, "profile"));
    for (int profile = 0; opc_profile_names[profile]; profile++)
        if (!strcmp(opc_profile_names[profile], name))
            p->base.model = opc_profile_model((opc_profile)profile);

    const json_t *examples = json_object_get(description, "example");
    p->example_count = json_array_size(examples);
    if (!(p->examples = calloc(p->example_count + 1, sizeof *p->examples)))
        return opc_no_memory();
    size_t i;
    json_array_foreach (examples, i, example)
        OPC_TRY(opc_domain_read(json_string_value(example), NULL, &p->examples[i]));
    return OPC_OK;
}

opc_status opc_program_open(const char *command, opc_executor **device)
{
    program *p = calloc(1, sizeof *p);
    if (!p)
        return opc_no_memory();
    p->base = (opc_executor){.limits = {.memory = UINT64_MAX, .largest_buffer = UINT64_MAX},
                             .takes_packed = true,
                             .run = run,
                             .close = close_program};
    p->to = p->from = -1;
    opc_program_reader_start(&p->reader);
    if (spawn(p, command) != OPC_OK || converse(p, 0) != OPC_OK || describe(p, command) != OPC_OK) {
        close_program(&p->base);
        return OPC_INVALID;
    }
    *device = &p->base;
    return OPC_OK;
}

json_t *opc_program_take_offer(json_t *description)
{
    json_t *examples = json_object_get(description, "example");
    json_t *cases = json_object_get(description, "case"), *offer = NULL;
    if (json_array_size(examples) || json_array_size(cases))
        offer = json_pack("{sOsO}", "example", examples, "case", cases);
    json_object_del(description, "example");
    json_object_del(description, "case");
    return offer;
}

typedef struct {
    opc_case_visitor visit;
    void *context;
    opc_status status;
} visitor;

static int pass_on(void *context, const opc_case *c)
{
    visitor *v = context;
    return (v->status = v->visit(v->context, c)) == OPC_OK ? 1 : -1;
}

opc_status opc_program_cases(const json_t *offer, uint64_t seed, opc_case_visitor visit,
                             void *context)
{
    const json_t *cases = json_object_get(offer, "case"), *line;
    const json_t *examples = json_array_size(cases) ? NULL : json_object_get(offer, "example");
    size_t i;
    json_array_foreach (cases, i, line) {
        opc_case c;
        OPC_TRY(opc_case_read(json_string_value(line), &c));
        OPC_TRY(visit(context, &c));
    }
    json_array_foreach (examples, i, line) {
        opc_domain domain;
        visitor v = {visit, context, OPC_OK};
        OPC_TRY(opc_domain_read(json_string_value(line), NULL, &domain));
        OPC_TRY(opc_draw_around(&domain, DRAWN_CASES, seed, pass_on, &v));
        OPC_TRY(v.status);
    }
    return OPC_OK;
}
