// A convolution that crops one end and pads the other reads past its input.
module {
  func.func private @inputs() -> (tensor<1x1x4x1xf32>, tensor<1x2x2x4xf32>) {
    %0 = "stablehlo.constant"() {value = dense<[[[[0.0], [0.0], [0.0], [1.0]]]]> : tensor<1x1x4x1xf32>} : () -> tensor<1x1x4x1xf32>
    %1 = "stablehlo.constant"() {value = dense<[[[[0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0]], [[0.0, 0.0, 0.0, 3.0], [0.0, 0.0, 0.0, 0.0]]]]> : tensor<1x2x2x4xf32>} : () -> tensor<1x2x2x4xf32>
    "func.return"(%0, %1) : (tensor<1x1x4x1xf32>, tensor<1x2x2x4xf32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<1x1x4x1xf32>, tensor<1x2x2x4xf32>)
    %2 = "stablehlo.convolution"(%1, %0) {dimension_numbers = #stablehlo.conv<raw input_batch_dimension = 0, input_feature_dimension = 3, input_spatial_dimensions = [1, 2], kernel_output_feature_dimension = 3, kernel_input_feature_dimension = 2, kernel_spatial_dimensions = [0, 1], output_batch_dimension = 0, output_feature_dimension = 3, output_spatial_dimensions = [1, 2]>, padding = dense<[[0, 0], [-1, 1]]> : tensor<2x2xi64>, batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x2x2x4xf32>, tensor<1x1x4x1xf32>) -> tensor<1x2x2x1xf32>
    %3 = "stablehlo.constant"() {value = dense<[[[[0.0], [0.0]], [[0.0], [0.0]]]]> : tensor<1x2x2x1xf32>} : () -> tensor<1x2x2x1xf32>
    "check.expect_eq"(%2, %3) : (tensor<1x2x2x1xf32>, tensor<1x2x2x1xf32>) -> ()
    "func.return"() : () -> ()
  }
}
