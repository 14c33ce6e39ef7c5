#include "conformance/worker/driver.h"

#include <dirent.h>
#include <dlfcn.h>
#include <ftw.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

#include "conformance/report/escape.h"
#include "conformance/worker/channel.h"

/* Each rebuild of a driver leaves a cache behind. It is deleted once it has lain unused so long. */
#define UNUSED_SECONDS (7 * 24 * 3600)

static const struct {
    const char *platform, *variable;
} caches[] = {
    {"Portable Computing Language", "POCL_CACHE_DIR"},
    {"rusticl", "MESA_SHADER_CACHE_DIR"},
    {"Clover", "MESA_SHADER_CACHE_DIR"},
    {"Intel", "NEO_CACHE_DIR"},
    {"Intel", "cl_cache_dir"},
    {"NVIDIA", "CUDA_CACHE_PATH"},
};

/* How the names of the variables that steer drivers start. */
static const char *const option_prefixes[] = {
    "POCL_", "RUSTICL_", "CLOVER_", "MESA_", "LP_",   "GALLIUM_", "NIR_",      "CL_CONFIG_", "NEO_",
    "IGC_",  "CUDA_",    "GPU_",    "AMD_",  "MALI_", "CLVK_",    "OCLGRIND_", "OPCERT_",
};

typedef struct {
    int seen, skipped;
    FILE *out;
} listing;

/* A build can set any time of modification, but not the time of the last change. */
static void put_identity(FILE *out, const char *path)
{
    struct stat info;
    if (path && !stat(path, &info))
        fprintf(out, "%ju %jd %jd.%ld\n", (uintmax_t)info.st_ino, (intmax_t)info.st_size,
                (intmax_t)info.st_ctim.tv_sec, info.st_ctim.tv_nsec);
}

static int list_object(struct dl_phdr_info *object, size_t size, void *context)
{
    listing *all = context;
    (void)size;
    if (all->seen++ >= all->skipped)
        put_identity(all->out, object->dlpi_name);
    return 0;
}

int opc_loaded_objects(void)
{
    listing all = {.skipped = INT_MAX};
    dl_iterate_phdr(list_object, &all);
    return all.seen;
}

const char *opc_opencl_library(void)
{
    Dl_info info;
    return dladdr(dlsym(RTLD_DEFAULT, "clGetPlatformIDs"), &info) ? info.dli_fname : NULL;
}

opc_status opc_driver_file(const char *library, const char **file)
{
    struct link_map *object;
    void *driver = dlopen(library, RTLD_LAZY);
    if (!driver || dlinfo(driver, RTLD_DI_LINKMAP, &object))
        return opc_fail("%s", dlerror());
    *file = object->l_name;
    return dlsym(driver, "clGetExtensionFunctionAddress")
               ? OPC_OK
               : opc_fail("%s is no OpenCL driver: it lacks clGetExtensionFunctionAddress", *file);
}

/* Inside the folder that the variable names, or else among the user's caches. */
static bool find_cache(const char *variable, const char *key, char folder[PATH_MAX])
{
    const char *const parents[][2] = {{variable, ""}, {"XDG_CACHE_HOME", ""}, {"HOME", "/.cache"}};
    for (int i = 0; i < OPC_COUNT(parents); i++) {
        const char *parent = getenv(parents[i][0]);
        if (parent && *parent)
            return snprintf(folder, PATH_MAX, "%s%s/opcert/%s", parent, parents[i][1], key) <
                   PATH_MAX;
    }
    return snprintf(folder, PATH_MAX, "%s/opcert-%ju/%s", P_tmpdir, (uintmax_t)getuid(), key) > 0;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    return remove(path);
}

static void remove_unused_beside(const char *folder)
{
    char above[PATH_MAX], path[PATH_MAX + NAME_MAX + 8];
    snprintf(above, sizeof above, "%.*s", (int)(strrchr(folder, '/') - folder), folder);
    DIR *parent = opendir(above);
    for (const struct dirent *entry; parent && (entry = readdir(parent));) {
        struct stat info;
        snprintf(path, sizeof path, "%s/%s", above, entry->d_name);
        if (strspn(entry->d_name, "0123456789abcdef") == OPC_DRIVER_KEY_LENGTH &&
            !entry->d_name[OPC_DRIVER_KEY_LENGTH] && !lstat(path, &info) &&
            difftime(time(NULL), info.st_mtime) > UNUSED_SECONDS)
            nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    }
    if (parent)
        closedir(parent);
}

void opc_key_caches(const char *key)
{
    char folder[OPC_COUNT(caches)][PATH_MAX];
    for (int i = 0; i < OPC_COUNT(caches); i++)
        if (!find_cache(caches[i].variable, key, folder[i]))
            folder[i][0] = '\0';
    for (int i = 0; i < OPC_COUNT(caches); i++) {
        setenv(caches[i].variable, folder[i], true);
        /* Not every driver makes its cache's folder, or that folder's parents. */
        for (char *slash = folder[i]; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
            *slash = '\0';
            mkdir(folder[i], 0700);
        }
        if (!mkdir(folder[i], 0700))
            remove_unused_beside(folder[i]);
        utime(folder[i], NULL);
    }
}

static json_t *cache_of(const char *platform, const char *key)
{
    char folder[PATH_MAX], how[PATH_MAX + 64];
    for (int i = 0; platform && i < OPC_COUNT(caches); i++)
        if (strstr(platform, caches[i].platform) && find_cache(caches[i].variable, key, folder)) {
            snprintf(how, sizeof how, "%s=%s", caches[i].variable, folder);
            return json_pack("{ssso}", "state", "keyed", "how", opc_json_text(how));
        }
    return json_pack("{ss}", "state", "unknown");
}

json_t *opc_driver_options(void)
{
    json_t *options = json_object();
    for (char **entry = environ; *entry; entry++)
        for (int i = 0; i < OPC_COUNT(option_prefixes); i++) {
            const char *value = strchr(*entry, '=');
            if (value && !strncmp(*entry, option_prefixes[i], strlen(option_prefixes[i])))
                json_object_set_new(options, strndupa(*entry, (size_t)(value - *entry)),
                                    opc_json_text(value + 1));
        }
    return options;
}

void opc_describe_driver(json_t *description, int before)
{
    char *text = NULL, key[OPC_DRIVER_KEY_LENGTH + 1];
    size_t length = 0;
    listing all = {.skipped = before, .out = open_memstream(&text, &length)};
    if (!all.out)
        abort();
    put_identity(all.out, opc_opencl_library());
    dl_iterate_phdr(list_object, &all);
    fclose(all.out);
    opc_sha256_hex(text, length, key, OPC_DRIVER_KEY_LENGTH);
    free(text);
    json_object_set_new(description, "driver_key", json_string(key));
    json_object_set_new(description, "binary_cache",
                        cache_of(opc_member(description, "platform"), key));
}
