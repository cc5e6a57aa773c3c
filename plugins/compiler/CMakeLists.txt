add_library(assay_compiler STATIC
  compile.cc footprint.cc kernel_builder.cc live_code.cc liveness.cc source.cc
  elements/complex_ops.cc elements/element.cc elements/inline_math.cc elements/narrow_digamma.cc
  elements/scalar_ops.cc elements/small_floats.cc elements/special_functions.cc
  lower/emit_regions.cc lower/emitter.cc lower/fft_kernel.cc lower/fusion.cc lower/index_algebra.cc lower/kernels.cc
  lower/piece_kernels.cc lower/product_kernel.cc lower/reduce_kernel.cc lower/scan_kernel.cc lower/scatter_kernel.cc
  lower/small_loop.cc lower/sort_kernel.cc
  partition/factors.cc partition/outline.cc partition/partition.cc partition/propagation.cc partition/reshard.cc
  passes/expand_convolution.cc passes/expand_custom_calls.cc passes/expand_extremes.cc passes/expand_factorizations.cc
  passes/expand_fft.cc passes/expand_linear_algebra.cc passes/expand_precision.cc passes/expand_quantized.cc
  passes/expand_random.cc passes/expand_reductions.cc passes/expand_requests.cc passes/expand_windows.cc
  passes/products.cc passes/simplify.cc passes/views.cc)
target_link_libraries(assay_compiler PUBLIC assay_ir)

assay_add_test(compiler_test SOURCES compiler_test.cc passes/passes_test.cc LIBRARIES assay_compiler)
