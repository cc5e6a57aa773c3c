// A convolution's padding does the same.
module {
  func.func private @inputs() -> (tensor<1x1x2x1xi32>, tensor<1x1x1x1xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[[[[9], [0]]]]> : tensor<1x1x2x1xi32>} : () -> tensor<1x1x2x1xi32>
    %1 = "stablehlo.constant"() {value = dense<[[[[10]]]]> : tensor<1x1x1x1xi32>} : () -> tensor<1x1x1x1xi32>
    "func.return"(%0, %1) : (tensor<1x1x2x1xi32>, tensor<1x1x1x1xi32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<1x1x2x1xi32>, tensor<1x1x1x1xi32>)
    %2 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %3 = "stablehlo.pad"(%0, %2) {edge_padding_low = array<i64: 0, 0, -1, 0>, edge_padding_high = array<i64: 0, 0, 0, 0>, interior_padding = array<i64: 0, 1, 0, 0>} : (tensor<1x1x2x1xi32>, tensor<i32>) -> tensor<1x1x1x1xi32>
    %4 = "stablehlo.convolution"(%3, %1) {dimension_numbers = #stablehlo.conv<raw input_batch_dimension = 0, input_feature_dimension = 3, input_spatial_dimensions = [1, 2], kernel_output_feature_dimension = 3, kernel_input_feature_dimension = 2, kernel_spatial_dimensions = [0, 1], output_batch_dimension = 0, output_feature_dimension = 3, output_spatial_dimensions = [1, 2]>, padding = dense<[[0, 0], [1, 0]]> : tensor<2x2xi64>, batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x2x1xi32>
    %5 = "stablehlo.constant"() {value = dense<[[[[0], [0]]]]> : tensor<1x1x2x1xi32>} : () -> tensor<1x1x2x1xi32>
    "check.expect_eq"(%4, %5) : (tensor<1x1x2x1xi32>, tensor<1x1x2x1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
