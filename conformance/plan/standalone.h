/*
 * A standalone kernel is one text that holds a program, its data, its launches and its right
 * output. It computes no op: the reducer tries each smaller kernel as one, and the corpus is made
 * of them. The lines that start with "//>" are read as one list of words:
 *
 *     //> options: -cl-std=CL1.2
 *     //> output: dst s32 _*4
 *     //> input: src s32 1 2 3 4
 *     //> launch: k global=4 local=2 dst src int=10
 *     //> expect: 10 20 30 40
 *     kernel void k(global int *dst, global const int *src, int scale) ...
 *
 * docs/reproducers.md has the whole grammar. The check's case is a copy of as many elements as the
 * output has, and `expect:` stands in for its source. So the output is judged like any other.
 */
#ifndef OPC_STANDALONE_H
#define OPC_STANDALONE_H

#include <stdio.h>

#include "conformance/plan/kernel.h"

/* Its seed comes from the text, so that each standalone kernel has a case of its own. */
opc_status opc_standalone_case(const char *text, opc_case *c);

/* As opc_kernel_plan(). It skips a case whose output is not that of the text's own case. */
opc_status opc_standalone_plan(const char *text, const opc_case *c, opc_build build,
                               const opc_plan_options *options, opc_plan *plan);

/* Where the program starts, after the comment. */
const char *opc_standalone_program(const char *text);

/* Writes a plan of one program. `answer` is what its packed output must hold in the end. */
opc_status opc_write_standalone(FILE *out, const opc_plan *plan, const opc_inputs *inputs,
                                const opc_result *result, const void *answer);

/* The corpus: the standalone kernels of ocl/corpus/, with lines such as "corpus long_loop". */
extern const opc_variant opc_corpus_variant;

/* The text that such a line names, or NULL. */
const char *opc_corpus_text(const opc_files *files, const char *line);

/* Gives the line and case of the next kernel, or false after the last. `place` starts at 0. */
bool opc_corpus_next(int *place, char line[OPC_MAX_KERNEL_LINE + 1], opc_case *c);

/* How the text spells each opc_argument_kind. */
extern const char *const opc_argument_words[OPC_ARG_VALUE + 1];

/* The words after "host:", for what the host does in another way than the plainest. */
enum { OPC_HOST_BINARY, OPC_HOST_SPIRV, OPC_HOST_MAPS, OPC_HOST_OWNS, OPC_HOST_UNORDERED };
extern const char *const opc_host_words[OPC_HOST_UNORDERED + 1];

/* The bits that "_" stands for in a buffer: its poison. */
uint32_t opc_standalone_blank(const opc_buffer *buffer);

#endif
