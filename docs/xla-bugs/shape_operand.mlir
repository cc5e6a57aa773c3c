// dynamic_conv is refused.
module {
  func.func private @inputs() -> () {
    "func.return"() : () -> ()
  }
  func.func public @main() -> () {
    "func.call"() {callee = @inputs} : () -> ()
    %0 = "stablehlo.constant"() {value = dense<1.0> : tensor<1x1x4x5x5xf32>} : () -> tensor<1x1x4x5x5xf32>
    %1 = "stablehlo.constant"() {value = dense<"0x00004040000000000000404000004040000040C00000803F0000803F000040400000803F0000803F000000400000004000004040000000C000004040000080BF000000C00000803F0000004000000040000040400000803F0000803F0000004000000040000080BF0000803F000080BF000000400000803F000000400000404000000040000000C0000000C0000040400000803F00000040000040C0000000C00000803F0000803F0000404000000000000040400000803F000000C0000000C00000803F0000004000000000000040C0000000C0000000000000803F0000803F000080BF0000803F000080BF000040C0000040C00000004000000000000040C0000080BF000000400000803F000080BF0000803F00004040000040C0000080BF000040C00000803F000080BF0000404000000040000000C0000040C000000000000040400000000000004040000040C0000000C0000000C000000000000040C000000000000000400000404000004040000040C0000040C0000080BF000040C0000000400000004000004040000000000000803F0000004000004040000080BF000040400000004000000040000000C00000004000004040000000000000803F00004040000080BF000000400000803F0000803F000000C0000040C0000040C0"> : tensor<3x2x2x5x2xf32>} : () -> tensor<3x2x2x5x2xf32>
    %2 = "stablehlo.constant"() {value = dense<[[0, 2], [-2, 1], [1, 2]]> : tensor<3x2xi64>} : () -> tensor<3x2xi64>
    %3 = "stablehlo.dynamic_conv"(%0, %1, %2) {dimension_numbers = #stablehlo.conv<raw input_batch_dimension = 0, input_feature_dimension = 4, input_spatial_dimensions = [1, 2, 3], kernel_output_feature_dimension = 1, kernel_input_feature_dimension = 3, kernel_spatial_dimensions = [0, 4, 2], output_batch_dimension = 0, output_feature_dimension = 4, output_spatial_dimensions = [1, 2, 3]>, feature_group_count = 1 : i64, batch_group_count = 1 : i64, window_strides = array<i64: 1, 2, 1>, lhs_dilation = array<i64: 1, 1, 1>, rhs_dilation = array<i64: 1, 1, 1>, window_reversal = array<i1: true, false, false>, precision_config = [#stablehlo<precision HIGH>, #stablehlo<precision HIGH>]} : (tensor<1x1x4x5x5xf32>, tensor<3x2x2x5x2xf32>, tensor<3x2xi64>) -> tensor<1x1x1x7x2xf32>
    %4 = "stablehlo.constant"() {value = dense<[[[[[3.0, -1.0], [1.0, 14.0], [1.0, 14.0], [1.0, 14.0], [1.0, 14.0], [-2.0, 15.0], [0.0, 0.0]]]]]> : tensor<1x1x1x7x2xf32>} : () -> tensor<1x1x1x7x2xf32>
    "check.expect_eq"(%3, %4) : (tensor<1x1x1x7x2xf32>, tensor<1x1x1x7x2xf32>) -> ()
    "func.return"() : () -> ()
  }
}
