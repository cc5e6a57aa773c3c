// A convolution whose axes are permuted.
module {
  func.func private @inputs() -> (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[[[[0]]]]> : tensor<1x1x1x1xi32>} : () -> tensor<1x1x1x1xi32>
    %1 = "stablehlo.constant"() {value = dense<[[[[0]]]]> : tensor<1x1x1x1xi32>} : () -> tensor<1x1x1x1xi32>
    "func.return"(%0, %1) : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>)
    %2 = "stablehlo.convolution"(%1, %0) {dimension_numbers = #stablehlo.conv<raw input_batch_dimension = 2, input_feature_dimension = 1, input_spatial_dimensions = [3, 0], kernel_output_feature_dimension = 2, kernel_input_feature_dimension = 0, kernel_spatial_dimensions = [1, 3], output_batch_dimension = 1, output_feature_dimension = 2, output_spatial_dimensions = [3, 0]>, feature_group_count = 1 : i64, batch_group_count = 1 : i64, lhs_dilation = array<i64: 1, 1>, rhs_dilation = array<i64: 1, 1>, padding = dense<[[0, 0], [0, 0]]> : tensor<2x2xi64>, window_reversal = array<i1: false, false>, window_strides = array<i64: 1, 1>} : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
    %3 = "stablehlo.constant"() {value = dense<[[[[0]]]]> : tensor<1x1x1x1xi32>} : () -> tensor<1x1x1x1xi32>
    "check.expect_eq"(%2, %3) : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
