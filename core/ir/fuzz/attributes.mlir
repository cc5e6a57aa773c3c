// Each kind of attribute and type that a portable artifact holds. attributes.mlirbc is this file as
// jaxlib 0.10.2 serializes it for StableHLO 1.10.0.
module @kinds attributes {jax.uses_shape_polymorphism = true, mhlo.frontend_attributes = {a = "b"}, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%m: tensor<4x6xf32> {tf.aliasing_output = 0 : i32}, %i: tensor<3x1xi32>, %d: tensor<?x2xf8E5M2>, %t: !stablehlo.token) -> (tensor<4x6xf32> {jax.result_info = "r"}, tensor<4x4xf32>) {
    %zero = stablehlo.constant dense<0.0> : tensor<f32>
    %few = stablehlo.constant dense<[true, false, true]> : tensor<3xi1>
    %many = stablehlo.constant dense<[true, false, false, true, true, false, true, false, false, true]> : tensor<10xi1>
    %all = stablehlo.constant dense<true> : tensor<20xi1>
    %none = stablehlo.constant dense<> : tensor<0x2xui16>
    %c = stablehlo.constant dense<[(1.0, -2.5), (0.0, 3.0)]> : tensor<2xcomplex<f64>>
    %h = stablehlo.constant dense<-1.5> : tensor<2x2xbf16>
    %e = stablehlo.exponential %m {result_accuracy = #stablehlo.result_accuracy<atol = 1.0e-05, ulps = 2, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>} : tensor<4x6xf32>
    %l = stablehlo.tanh %e {acme.note = [-3 : i8, 7 : ui32, 0.25 : f16, 0x7F800000 : f32, "text", {inner = false}, f32]} : tensor<4x6xf32>
    %p = stablehlo.dot_general %m, %l, contracting_dims = [1] x [1], algorithm = <lhs_precision_type = tf32, rhs_precision_type = tf32, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 3, allow_imprecise_accumulation = false> : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x4xf32>
    %g = "stablehlo.gather"(%m, %i) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, indices_are_sorted = true, slice_sizes = array<i64: 1, 6>}> : (tensor<4x6xf32>, tensor<3x1xi32>) -> tensor<3x6xf32>
    %s = "stablehlo.scatter"(%m, %i, %g) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %sum = stablehlo.subtract %b, %zero : tensor<f32>
      stablehlo.return %sum : tensor<f32>
    }) : (tensor<4x6xf32>, tensor<3x1xi32>, tensor<3x6xf32>) -> tensor<4x6xf32>
    %w = "stablehlo.reduce_window"(%s, %zero) <{padding = dense<[[0, 1], [0, 0]]> : tensor<2x2xi64>, window_dimensions = array<i64: 2, 1>}> ({
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %most = stablehlo.maximum %a, %b : tensor<f32>
      stablehlo.return %most : tensor<f32>
    }) : (tensor<4x6xf32>, tensor<f32>) -> tensor<4x6xf32>
    %o = "stablehlo.sort"(%w) <{dimension = 0 : i64}> ({
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %less = stablehlo.compare LT, %a, %b, TOTALORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
      stablehlo.return %less : tensor<i1>
    }) : (tensor<4x6xf32>) -> tensor<4x6xf32>
    %x = "stablehlo.triangular_solve"(%p, %o) <{left_side = true, lower = false, transpose_a = #stablehlo<transpose ADJOINT>, unit_diagonal = true}> : (tensor<4x4xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
    %k = stablehlo.custom_call @acme(%x) {api_version = 4 : i32, backend_config = {size = 3 : i64}, called_computations = [@twice], has_side_effect = true, operand_layouts = [dense<[1, 0]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[1, 0]> : tensor<2xindex>]} : (tensor<4x6xf32>) -> tensor<4x6xf32>
    %y = stablehlo.composite "acme.twice" %k {composite_attributes = {n = 2 : i64}, decomposition = @twice, version = 3 : i32} : (tensor<4x6xf32>) -> tensor<4x6xf32>
    %pair = stablehlo.tuple %y, %t : tuple<tensor<4x6xf32>, !stablehlo.token>
    %z = stablehlo.get_tuple_element %pair[0] : (tuple<tensor<4x6xf32>, !stablehlo.token>) -> tensor<4x6xf32>
    %r = "stablehlo.collective_permute"(%z) <{channel_handle = #stablehlo.channel_handle<handle = 5, type = 0>, source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<4x6xf32>) -> tensor<4x6xf32>
    return %r, %p : tensor<4x6xf32>, tensor<4x4xf32>
  }
  func.func private @twice(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
    %0 = stablehlo.add %x, %x : tensor<4x6xf32>
    return %0 : tensor<4x6xf32>
  }
}
