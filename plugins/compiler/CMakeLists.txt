add_library(assay_compiler STATIC
  compile.cc complex_ops.cc element.cc emit_regions.cc emitter.cc expand_fft.cc expand_linear_algebra.cc
  expand_custom_calls.cc expand_factorizations.cc
  expand_random.cc expand_reductions.cc fft_kernel.cc footprint.cc fusion.cc kernel_builder.cc kernels.cc
  liveness.cc narrow_digamma.cc product_kernel.cc reduce_kernel.cc scalar_ops.cc scatter_kernel.cc
  expand_extremes.cc inline_math.cc simplify.cc small_loop.cc sort_kernel.cc source.cc special_functions.cc)
target_link_libraries(assay_compiler PUBLIC assay_ir)

assay_add_test(compiler_test SOURCES compiler_test.cc LIBRARIES assay_compiler)
