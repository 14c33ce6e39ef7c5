/* The library in programs that have changed the floating-point mode, or have forked. */
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ref/tests/support.h"

/* Large enough for threads. */
static const char *const lines[] = {
    "convert src=300000 dst_type=s8 post=scale:0.7 fill=ties",
    "eltwise src=300000,300000 mode=prod fill=special",
    "resample src=1x1x70000 dst=1x1x140001 mode=linear fill=wide",
};

static void hash_result(const char *line, char hex[17])
{
    opc_case *c;
    opc_result *result;
    ck_assert_ok(opc_case_parse(line, &c));
    ck_assert_ok(opc_reference(c, NULL, OPC_STRICT, &result));
    opc_sha256_hex(opc_result_hi(result), opc_dense_bytes(c, OPC_DST), hex, 16);
    opc_result_free(result);
    opc_case_free(c);
}

/* What linking with -ffast-math does when a program starts. */
static void flush_subnormals(void)
{
#if defined(__x86_64__)
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#elif defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0" : : "r"(UINT64_C(1) << 24));
#endif
}

START_TEST(the_mode_of_the_callers_threads_changes_no_bit)
{
    char plain[17], odd[17];
    omp_set_num_threads(3);
    hash_result(lines[_i], plain);
#pragma omp parallel
    {
        flush_subnormals();
        fesetround(FE_UPWARD);
    }
    hash_result(lines[_i], odd);
    int upward = 0;
#pragma omp parallel reduction(+ : upward)
    {
        upward += fegetround() == FE_UPWARD;
        fesetenv(FE_DFL_ENV);
    }
    ck_assert_str_eq(odd, plain);
    ck_assert_int_eq(upward, 3);
}
END_TEST

START_TEST(a_child_of_fork_gets_the_same_answer)
{
    char parent[17], child[17];
#pragma omp parallel num_threads(3)
    hash_result("convert src=1", (char[17]){0});
    hash_result(lines[0], parent);
    pid_t pid = fork();
    if (!pid) {
        alarm(120);
        hash_result(lines[0], child);
        _exit(strcmp(child, parent) != 0);
    }
    int status;
    ck_assert_int_eq(waitpid(pid, &status, 0), pid);
    ck_assert_int_eq(status, 0);
}
END_TEST

OPC_TESTS(callers)
{
    tcase_add_loop_test(tests, the_mode_of_the_callers_threads_changes_no_bit, 0, OPC_COUNT(lines));
    tcase_add_test(tests, a_child_of_fork_gets_the_same_answer);
}
