// A convolution whose kernel is split along its window gives wrong sums.
module attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["x"=2, "y"=2]>
  func.func private @inputs() -> (tensor<2x1x1x1x4x1xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[[[[[[1], [3], [-3], [4]]]]], [[[[[-5], [5], [-5], [5]]]]]]> : tensor<2x1x1x1x4x1xi32>} : () -> tensor<2x1x1x1x4x1xi32>
    "func.return"(%0) : (tensor<2x1x1x1x4x1xi32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<2x1x1x1x4x1xi32>
    %1 = "sdy.sharding_constraint"(%0) {sharding = #sdy.sharding<@mesh, [{"x"}, {}, {}, {}, {"y"}, {}]>} : (tensor<2x1x1x1x4x1xi32>) -> tensor<2x1x1x1x4x1xi32>
    %2 = "stablehlo.constant"() {value = dense<[[[[[[5], [2]]], [[[-4], [1]]], [[[5], [5]]], [[[2], [-1]]], [[[4], [-5]]]]]]> : tensor<1x1x5x1x2x1xi32>} : () -> tensor<1x1x5x1x2x1xi32>
    %3 = "stablehlo.convolution"(%2, %1) {dimension_numbers = #stablehlo.conv<raw input_batch_dimension = 4, input_feature_dimension = 1, input_spatial_dimensions = [2, 5, 0, 3], kernel_output_feature_dimension = 0, kernel_input_feature_dimension = 2, kernel_spatial_dimensions = [4, 3, 5, 1], output_batch_dimension = 2, output_feature_dimension = 4, output_spatial_dimensions = [5, 1, 3, 0]>, feature_group_count = 1 : i64, batch_group_count = 1 : i64, lhs_dilation = array<i64: 1, 1, 1, 1>, rhs_dilation = array<i64: 1, 1, 1, 1>, window_reversal = array<i1: false, false, false, false>, padding = dense<[[0, 0], [0, 0], [0, 0], [0, 0]]> : tensor<4x2xi64>, window_strides = array<i64: 1, 1, 1, 1>} : (tensor<1x1x5x1x2x1xi32>, tensor<2x1x1x1x4x1xi32>) -> tensor<1x1x2x1x2x2xi32>
    %4 = "stablehlo.constant"() {value = dense<[[[[[[-14, 21], [-60, 55]]], [[[-14, -1], [-35, 0]]]]]]> : tensor<1x1x2x1x2x2xi32>} : () -> tensor<1x1x2x1x2x2xi32>
    "check.expect_eq"(%3, %4) : (tensor<1x1x2x1x2x2xi32>, tensor<1x1x2x1x2x2xi32>) -> ()
    "func.return"() : () -> ()
  }
}
