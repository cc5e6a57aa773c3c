// A convolution with feature groups ignores window_reversal.
module {
  func.func private @inputs() -> (tensor<1x2x3xi32>, tensor<1x2x3xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[[[0, 0, 0], [0, 0, 1]]]> : tensor<1x2x3xi32>} : () -> tensor<1x2x3xi32>
    %1 = "stablehlo.constant"() {value = dense<[[[0, 0, 0], [0, 0, 1]]]> : tensor<1x2x3xi32>} : () -> tensor<1x2x3xi32>
    "func.return"(%0, %1) : (tensor<1x2x3xi32>, tensor<1x2x3xi32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<1x2x3xi32>, tensor<1x2x3xi32>)
    %2 = "stablehlo.convolution"(%0, %1) {dimension_numbers = #stablehlo.conv<raw input_batch_dimension = 0, input_feature_dimension = 2, input_spatial_dimensions = [1], kernel_output_feature_dimension = 2, kernel_input_feature_dimension = 0, kernel_spatial_dimensions = [1], output_batch_dimension = 0, output_feature_dimension = 2, output_spatial_dimensions = [1]>, feature_group_count = 3 : i64, batch_group_count = 1 : i64, window_strides = array<i64: 1>, lhs_dilation = array<i64: 1>, rhs_dilation = array<i64: 1>, padding = dense<[[0, 0]]> : tensor<1x2xi64>, window_reversal = array<i1: true>} : (tensor<1x2x3xi32>, tensor<1x2x3xi32>) -> tensor<1x1x3xi32>
    %3 = "stablehlo.constant"() {value = dense<[[[0, 0, 0]]]> : tensor<1x1x3xi32>} : () -> tensor<1x1x3xi32>
    "check.expect_eq"(%2, %3) : (tensor<1x1x3xi32>, tensor<1x1x3xi32>) -> ()
    "func.return"() : () -> ()
  }
}
