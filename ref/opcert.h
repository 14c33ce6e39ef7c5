/*
 * libopcert: right answers, with derived tolerances, for neural-network ops.
 *
 * No function prints or exits, or depends on or changes the caller's floating-point mode. Cases,
 * results and domains never change once made, so any number of threads may use them at once.
 * "Dense" means logical order (N, C, spatial axes) with no gaps; "packed" means the layout and halo
 * that the case line names. A function that only reports on its argument gives NULL or 0 for NULL.
 */
#ifndef OPCERT_H
#define OPCERT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define OPC_API __attribute__((visibility("default")))
#else
#define OPC_API
#endif

#define OPC_MAX_RANK 6

/* Names the output wherever a function takes a tensor number. Inputs count from 0. */
#define OPC_DST (-1)

/* The poison on each side of a tensor of opc_buffers. */
#define OPC_GUARD_BYTES 4096

typedef enum {
    OPC_OK = 0,
    OPC_WRONG = 1,   /* opc_judge: the buffer is not a right answer */
    OPC_INVALID = 2, /* a bad argument or case line */
    OPC_NO_MEMORY = 3,
} opc_status;

typedef enum { OPC_F32, OPC_F16, OPC_BF16, OPC_S32, OPC_S8, OPC_U8 } opc_type;

typedef enum {
    OPC_PORTABLE = 0, /* also allows flushed subnormals and resampling coordinates in f32 */
    OPC_STRICT = 1,
    OPC_RELAXED = 2, /* portable, with the limits of OpenCL's -cl-fast-relaxed-math */
} opc_profile;

typedef struct opc_case opc_case;
typedef struct opc_result opc_result;
typedef struct opc_buffers opc_buffers;
typedef struct opc_domain opc_domain;

/* Gives 1 for yes, 0 for no, or -1 to end the caller's work early. `c` lasts for the call. */
typedef int (*opc_case_test)(void *context, const opc_case *c);

OPC_API const char *opc_version(void);

/* Why this thread's last call did not return OPC_OK. Valid until the thread's next call. */
OPC_API const char *opc_error(void);

OPC_API opc_status opc_case_parse(const char *line, opc_case **out);
OPC_API void opc_case_free(opc_case *c);
OPC_API const char *opc_case_line(const opc_case *c); /* the canonical form */
OPC_API const char *opc_case_id(const opc_case *c);
OPC_API int opc_case_inputs(const opc_case *c);

/* Every key's value, as a JSON object. Valid until the thread's next call. */
OPC_API const char *opc_case_params(const opc_case *c);

/* For a tensor number that the case lacks, these give NULL, OPC_F32, 0, 0 and 0. */
OPC_API const char *opc_tensor_name(const opc_case *c, int tensor);
OPC_API opc_type opc_tensor_type(const opc_case *c, int tensor);
OPC_API int opc_tensor_shape(const opc_case *c, int tensor, int64_t dims[OPC_MAX_RANK]); /* rank */
OPC_API size_t opc_dense_bytes(const opc_case *c, int tensor);
OPC_API size_t opc_packed_bytes(const opc_case *c, int tensor);

/* Each axis's step in the packed form, and as the result where element 0 lies; all in elements. */
OPC_API int64_t opc_tensor_pitches(const opc_case *c, int tensor, int64_t pitches[OPC_MAX_RANK]);

/* Writes the values that the case line fixes for an input. */
OPC_API opc_status opc_fill(const opc_case *c, int input, void *dense);

/* Packing puts poison in halos and in an input's spare lanes, and zero in an output's. */
OPC_API opc_status opc_pack(const opc_case *c, int tensor, const void *dense, void *packed);
OPC_API opc_status opc_unpack(const opc_case *c, int tensor, const void *packed, void *dense);

/*
 * Computes the right answers. `inputs` holds one dense buffer for each input; a NULL entry, or
 * NULL for the whole list, stands for the case's own values. The result keeps no pointer to either
 * argument.
 */
OPC_API opc_status opc_reference(const opc_case *c, const void *const *inputs, opc_profile profile,
                                 opc_result **out);
OPC_API void opc_result_free(opc_result *result);

/* Dense, of the output's type: the expected values, and the ends of each one's interval. */
OPC_API const void *opc_result_expected(const opc_result *result);
OPC_API const void *opc_result_lo(const opc_result *result);
OPC_API const void *opc_result_hi(const opc_result *result);

/* NULL, or why passing this case would prove little. Its twins then say more. */
OPC_API const char *opc_result_weakness(const opc_result *result);

/* Readies a packed output for the kernel under test: poison, or what a `sum` step adds to. */
OPC_API opc_status opc_prepare_output(const opc_result *result, void *packed, size_t bytes);

/* OPC_OK for a right answer; OPC_WRONG, with the first wrong elements in opc_error(), if not. */
OPC_API opc_status opc_judge(const opc_result *result, const void *packed, size_t bytes);

/* As opc_reference, and also packs the inputs and readies the output, each between guards. */
OPC_API opc_status opc_buffers_new(const opc_case *c, const void *const *inputs,
                                   opc_profile profile, opc_buffers **out);
OPC_API void opc_buffers_free(opc_buffers *buffers);
OPC_API void *opc_buffers_tensor(opc_buffers *buffers, int tensor);
OPC_API const opc_result *opc_buffers_result(const opc_buffers *buffers);

/* As opc_judge. A guard or an input that has changed is wrong too. */
OPC_API opc_status opc_buffers_judge(const opc_buffers *buffers);

/*
 * The cases like `example`: they differ from it only in sizes, fill, seed and the keys that `vary`
 * names, as in "stride,pad", and `accepts` says yes to them. Either may be NULL.
 */
OPC_API opc_status opc_domain_new(const char *example, const char *vary, opc_case_test accepts,
                                  void *context, opc_domain **out);
OPC_API void opc_domain_free(opc_domain *domain);

/* OPC_OK if the domain holds the case; OPC_INVALID, with the reason in opc_error(), if not. */
OPC_API opc_status opc_domain_holds(const opc_domain *domain, const opc_case *c);

/* Visits `count` drawn cases, or for 0 only the example, and after each its twins. */
OPC_API opc_status opc_domain_draw(const opc_domain *domain, int count, uint64_t seed,
                                   opc_case_test visit, void *context);

/* Makes a failing case of the domain as small as it can while `fails` still says yes. */
OPC_API opc_status opc_domain_shrink(const opc_domain *domain, const opc_case *c,
                                     opc_case_test fails, void *context, opc_case **out);

#ifdef __cplusplus
}
#endif

#endif
