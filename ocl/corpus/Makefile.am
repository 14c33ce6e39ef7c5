libsuite_a_SOURCES += conformance/plan/standalone_corpus.c
EMBEDDED_FILES += \
	ocl/corpus/block_read4.cl \
	ocl/corpus/bytes_of_struct.cl \
	ocl/corpus/dead_barrier_in_loop.cl \
	ocl/corpus/half_round_trip.cl \
	ocl/corpus/image_border_alpha.cl \
	ocl/corpus/image_in_helper.cl \
	ocl/corpus/local_in_helper.cl \
	ocl/corpus/long_loop.cl \
	ocl/corpus/mad_sat_long.cl \
	ocl/corpus/mad_sat_negative_int.cl \
	ocl/corpus/mad_sat_negative_long.cl \
	ocl/corpus/max_of_vector_and_scalar.cl \
	ocl/corpus/max_sub_group_size.cl \
	ocl/corpus/minus_zero_plus_zero.cl \
	ocl/corpus/negation_across_barrier.cl \
	ocl/corpus/nested_do_unroll.cl \
	ocl/corpus/one_sub_group_reduces.cl \
	ocl/corpus/padded_struct_argument.cl \
	ocl/corpus/product_of_constants.cl \
	ocl/corpus/read_image_in_c_1_2.cl \
	ocl/corpus/saturated_nan.cl \
	ocl/corpus/saturated_nan_unsigned.cl \
	ocl/corpus/short_middle_sub_group.cl \
	ocl/corpus/sign_of_minus_zero.cl \
	ocl/corpus/struct_by_value.cl \
	ocl/corpus/struct_copy.cl \
	ocl/corpus/sub_group_id_in_helper.cl \
	ocl/corpus/sub_group_id_unoptimised.cl \
	ocl/corpus/sub_group_size_of_one.cl \
	ocl/corpus/tanh_of_infinity.cl \
	ocl/corpus/unaligned_vstore_half8.cl \
	ocl/corpus/vector_sin_beside_large.cl \
	ocl/corpus/vload4_ints.cl \
	ocl/corpus/zeroed_struct.cl
