// A convolution with batch groups and an empty result has the wrong shape.
module {
  func.func private @inputs() -> (tensor<2x1x1x1xf32>, tensor<1x1x2x2xf32>) {
    %0 = "stablehlo.constant"() {value = dense<[[[[0.0]]], [[[0.0]]]]> : tensor<2x1x1x1xf32>} : () -> tensor<2x1x1x1xf32>
    %1 = "stablehlo.constant"() {value = dense<[[[[0.0, 0.0], [0.0, 0.0]]]]> : tensor<1x1x2x2xf32>} : () -> tensor<1x1x2x2xf32>
    "func.return"(%0, %1) : (tensor<2x1x1x1xf32>, tensor<1x1x2x2xf32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<2x1x1x1xf32>, tensor<1x1x2x2xf32>)
    %2 = "stablehlo.convolution"(%0, %1) {dimension_numbers = #stablehlo.conv<raw input_batch_dimension = 0, input_feature_dimension = 3, input_spatial_dimensions = [1, 2], kernel_output_feature_dimension = 3, kernel_input_feature_dimension = 0, kernel_spatial_dimensions = [1, 2], output_batch_dimension = 0, output_feature_dimension = 1, output_spatial_dimensions = [2, 3]>, feature_group_count = 1 : i64, batch_group_count = 2 : i64, window_strides = array<i64: 1, 1>, lhs_dilation = array<i64: 1, 1>, rhs_dilation = array<i64: 1, 1>, window_reversal = array<i1: false, false>, padding = dense<[[0, 0], [0, 0]]> : tensor<2x2xi64>} : (tensor<2x1x1x1xf32>, tensor<1x1x2x2xf32>) -> tensor<1x2x1x0xf32>
    %3 = "stablehlo.constant"() {value = dense<> : tensor<1x2x1x0xf32>} : () -> tensor<1x2x1x0xf32>
    "check.expect_eq"(%2, %3) {assay.signed_zeros} : (tensor<1x2x1x0xf32>, tensor<1x2x1x0xf32>) -> ()
    "func.return"() : () -> ()
  }
}
