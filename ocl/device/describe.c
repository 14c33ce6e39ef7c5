/* Asks a device what it is and what it can do. */
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION \
    300 /* for the names of newer queries, which an older device refuses */
#include <CL/cl_ext.h>
#include <ctype.h>
#include <limits.h>
#include <stdio.h>

#include "ocl/device/device.h"

/* A query that fails leaves zeros. */
#define QUERY(id, what, type) (*(type *)query(id, what, &(type){0}, sizeof(type)))

static void *query(cl_device_id id, cl_device_info what, void *value, size_t bytes)
{
    clGetDeviceInfo(id, what, bytes, value, NULL);
    return value;
}

/* The answer of a device, or else of a platform, without blanks around it. */
static json_t *query_string(cl_device_id id, cl_platform_id platform, cl_uint what)
{
    char buffer[32768] = "", *text = buffer;
    if (id)
        clGetDeviceInfo(id, what, sizeof buffer - 1, buffer, NULL);
    else
        clGetPlatformInfo(platform, what, sizeof buffer - 1, buffer, NULL);
    text += strspn(text, " ");
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    json_t *string = json_stringn(text, length);
    if (string)
        return string;
    for (size_t i = 0; i < length; i++) /* it is not UTF-8 */
        text[i] = (char)(isascii(text[i]) ? text[i] : '?');
    return json_stringn(text, length);
}

static const char *string_at(const json_t *object, const char *key)
{
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

static bool has_word(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = words; (at = strstr(at, word)); at += length)
        if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

static unsigned intel_sub_groups(cl_device_id id, const char *extensions)
{
    if (!has_word(extensions, "cl_intel_subgroups") ||
        !has_word(extensions, "cl_intel_required_subgroup_size"))
        return 0;
    size_t sizes[8192] = {0};
    query(id, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizes, sizeof sizes);
    unsigned found = 0;
    for (int i = 0; i < OPC_COUNT(sizes); i++)
        if (sizes[i] == 8 || sizes[i] == 16 || sizes[i] == 32)
            found |= (unsigned)sizes[i];
    return found;
}

static int spirv_version(cl_device_id id)
{
    char versions[1024] = "";
    query(id, CL_DEVICE_IL_VERSION_KHR, versions, sizeof versions - 1);
    int newest = 0;
    for (const char *at = versions; (at = strstr(at, "SPIR-V_1.")); at++)
        newest = (int)opc_max(newest, 10 + at[strlen("SPIR-V_1.")] - '0');
    return newest;
}

static bool has_c_2_0(cl_device_id id, int version)
{
    cl_name_version all[64] = {0};
    char newest[1024] = "";
    query(id, CL_DEVICE_OPENCL_C_VERSION, newest, sizeof newest - 1);
    bool found = strstr(newest, "OpenCL C 2.") == newest;
    if (version >= 30)
        query(id, CL_DEVICE_OPENCL_C_ALL_VERSIONS, all, sizeof all);
    for (int i = 0; i < OPC_COUNT(all); i++)
        found |= CL_VERSION_MAJOR(all[i].version) == 2;
    return found;
}

/* OpenCL 2 requires it, and OpenCL 3 has a query. */
static bool has_optional(cl_device_id id, int version, cl_device_info what)
{
    return version >= 30 ? QUERY(id, what, cl_bool) : version >= 20;
}

static opc_limits limits_of(cl_device_id id, const char *version, const char *extensions,
                            bool embedded)
{
    const cl_device_fp_config half_needs = CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
    cl_device_fp_config half = has_word(extensions, "cl_khr_fp16")
                                   ? QUERY(id, CL_DEVICE_HALF_FP_CONFIG, cl_device_fp_config)
                                   : 0;
    opc_limits limits = {
        .gpu = QUERY(id, CL_DEVICE_TYPE, cl_device_type) & CL_DEVICE_TYPE_GPU,
        .spirv_version = spirv_version(id),
        .address_bits = (int)QUERY(id, CL_DEVICE_ADDRESS_BITS, cl_uint),
        .compute_units = (int)QUERY(id, CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint),
        .memory = QUERY(id, CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong),
        .largest_buffer = QUERY(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong),
        .local_memory = QUERY(id, CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong),
        .largest_group = QUERY(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, size_t),
        .alignment = QUERY(id, CL_DEVICE_MEM_BASE_ADDR_ALIGN, cl_uint) / 8,
        .largest_image = {QUERY(id, CL_DEVICE_IMAGE2D_MAX_WIDTH, size_t),
                          QUERY(id, CL_DEVICE_IMAGE2D_MAX_HEIGHT, size_t)},
        .largest_image_buffer = QUERY(id, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, size_t),
        .constant_arguments =
            (int)opc_min(QUERY(id, CL_DEVICE_MAX_CONSTANT_ARGS, cl_uint), INT_MAX),
        .constant_memory = QUERY(id, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, cl_ulong),
        .may_reset = !has_word(extensions, "cl_nv_device_attribute_query") ||
                     QUERY(id, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, cl_bool),
        .half_denormals = half & CL_FP_DENORM,
        .intel_sub_groups = intel_sub_groups(id, extensions),
    };
    size_t ranges[16] = {0};
    memcpy(limits.largest_range, query(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, ranges, sizeof ranges),
           sizeof limits.largest_range);
    char major = '1', minor = '0';
    sscanf(version, "OpenCL %c.%c", &major, &minor);
    limits.version = 10 * (major - '0') + minor - '0';
    /* Compilers declare the Khronos functions only from OpenCL C 2.0 on. */
    bool modern = limits.version >= 20;
    const struct {
        opc_capability capability;
        bool has;
    } found[] = {
        {OPC_HAS_LONG, !embedded || has_word(extensions, "cles_khr_int64")},
        {OPC_HAS_HALF, (half & half_needs) == half_needs},
        {OPC_HAS_IMAGES, QUERY(id, CL_DEVICE_IMAGE_SUPPORT, cl_bool)},
        {OPC_HAS_SUB_GROUPS, has_word(extensions, "cl_intel_subgroups") ||
                                 (modern && (has_word(extensions, "cl_khr_subgroups") ||
                                             has_word(extensions, "cl_khr_subgroup_shuffle")))},
        {OPC_HAS_SHUFFLES, modern && has_word(extensions, "cl_khr_subgroup_shuffle")},
        {OPC_HAS_INTEGER_DOT, has_word(extensions, "cl_khr_integer_dot_product")},
        {OPC_HAS_NON_UNIFORM,
         has_optional(id, limits.version, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT)},
        {OPC_HAS_GROUP_FUNCTIONS,
         has_optional(id, limits.version, CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT)},
        {OPC_HAS_OUT_OF_ORDER, QUERY(id, CL_DEVICE_QUEUE_PROPERTIES, cl_command_queue_properties) &
                                   CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE},
        {OPC_HAS_C_2_0, has_c_2_0(id, limits.version)},
        {OPC_HAS_C_3_0, limits.version >= 30},
        {OPC_HAS_INTEL_SUB_GROUPS, (limits.intel_sub_groups & (8 | 16)) == (8 | 16)},
    };
    for (int i = 0; i < OPC_COUNT(found); i++)
        limits.capabilities |= found[i].has ? found[i].capability : 0;
    return limits;
}

static opc_model model_of(cl_device_id id, const opc_limits *limits, bool embedded)
{
    cl_device_fp_config single = QUERY(id, CL_DEVICE_SINGLE_FP_CONFIG, cl_device_fp_config);
    /* The full profile requires rounding to nearest, Inf and NaN, whatever a device declares. */
    return (opc_model){.flushes = !(single & CL_FP_DENORM),
                       .truncates = embedded && !(single & CL_FP_ROUND_TO_NEAREST),
                       .finite_only = embedded && !(single & CL_FP_INF_NAN),
                       .embedded = embedded,
                       .flushes_f16 =
                           limits->capabilities & OPC_HAS_HALF && !limits->half_denormals};
}

static json_t *capabilities_of(const opc_cl_device *device, const char *extensions)
{
    const opc_limits *limits = &device->base.limits;
    const opc_model *model = &device->base.model;
    json_t *all = json_object();
    json_object_set_new(all, "profile", json_string(model->embedded ? "embedded" : "full"));
    /* Only a device that says so is left untested. */
    json_object_set_new(all, "compiler",
                        json_boolean(*(cl_bool *)query(device->id, CL_DEVICE_COMPILER_AVAILABLE,
                                                       &(cl_bool){CL_TRUE}, sizeof(cl_bool))));
    json_object_set_new(all, "opencl_c",
                        query_string(device->id, NULL, CL_DEVICE_OPENCL_C_VERSION));
    json_object_set_new(all, "f32_subnormals", json_boolean(!model->flushes));
    json_object_set_new(all, "f32_round_to_nearest", json_boolean(!model->truncates));
    json_object_set_new(all, "f32_inf_nan", json_boolean(!model->finite_only));
    json_object_set_new(all, "fp16", json_boolean(limits->capabilities & OPC_HAS_HALF));
    json_object_set_new(all, "fp16_subnormals", json_boolean(limits->half_denormals));
    json_object_set_new(all, "sub_groups", json_string(opc_sub_groups_of(limits, 8)));
    json_object_set_new(all, "compute_units", json_integer(limits->compute_units));
    json_object_set_new(all, "max_work_group_size",
                        json_integer((json_int_t)limits->largest_group));
    json_object_set_new(all, "local_memory", json_integer((json_int_t)limits->local_memory));
    json_object_set_new(all, "global_memory", json_integer((json_int_t)limits->memory));
    json_object_set_new(all, "max_buffer", json_integer((json_int_t)limits->largest_buffer));
    json_object_set_new(all, "extensions", json_string(extensions));
    return all;
}

static json_t *lacks_of(const opc_limits *limits)
{
    json_t *words = json_array();
    for (unsigned bit = 1; bit & OPC_HAS_EVERYTHING; bit <<= 1)
        if (opc_lacking(limits, bit))
            json_array_append_new(words, json_string(opc_lacking(limits, bit)));
    return words;
}

static const char *type_name(cl_device_id id)
{
    cl_device_type type = QUERY(id, CL_DEVICE_TYPE, cl_device_type);
    return type & CL_DEVICE_TYPE_CPU           ? "cpu"
           : type & CL_DEVICE_TYPE_GPU         ? "gpu"
           : type & CL_DEVICE_TYPE_ACCELERATOR ? "accelerator"
                                               : "other";
}

opc_status opc_cl_describe(opc_cl_device *device)
{
    cl_device_id id = device->id;
    cl_platform_id platform = QUERY(id, CL_DEVICE_PLATFORM, cl_platform_id);
    json_t *entry = device->base.description =
        json_pack("{so so ss so so so}", "name", query_string(id, NULL, CL_DEVICE_NAME), "vendor",
                  query_string(id, NULL, CL_DEVICE_VENDOR), "type", type_name(id), "platform",
                  query_string(NULL, platform, CL_PLATFORM_NAME), "version",
                  query_string(id, NULL, CL_DEVICE_VERSION), "driver_version",
                  query_string(id, NULL, CL_DRIVER_VERSION));
    json_t *asked = json_pack("{so so}", "profile", query_string(id, NULL, CL_DEVICE_PROFILE),
                              "extensions", query_string(id, NULL, CL_DEVICE_EXTENSIONS));
    bool embedded = !strcmp(string_at(asked, "profile"), "EMBEDDED_PROFILE");
    const char *extensions = string_at(asked, "extensions");
    device->base.limits = limits_of(id, string_at(entry, "version"), extensions, embedded);
    device->base.model = model_of(id, &device->base.limits, embedded);
    device->base.limits.checks_bounds = !strcmp(string_at(entry, "platform"), "Oclgrind");
    bool failed = !asked;
    failed |= json_object_set_new(entry, "capabilities", capabilities_of(device, extensions));
    failed |= json_object_set_new(entry, "lacks", lacks_of(&device->base.limits));
    json_decref(asked);
    return failed ? opc_no_memory() : OPC_OK;
}
