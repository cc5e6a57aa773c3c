// A convolution of constants misreads an operand whose axes are permuted.
module {
  func.func private @inputs() -> () {
    "func.return"() : () -> ()
  }
  func.func public @main() -> () {
    "func.call"() {callee = @inputs} : () -> ()
    %0 = "stablehlo.constant"() {value = dense<[[[4.0, 3.0], [4.0, 2.0]]]> : tensor<1x2x2xbf16>} : () -> tensor<1x2x2xbf16>
    %1 = "stablehlo.constant"() {value = dense<2.0> : tensor<1x1x1xbf16>} : () -> tensor<1x1x1xbf16>
    %2 = "stablehlo.convolution"(%0, %1) {dimension_numbers = #stablehlo.conv<raw input_batch_dimension = 2, input_feature_dimension = 0, input_spatial_dimensions = [1], kernel_output_feature_dimension = 2, kernel_input_feature_dimension = 0, kernel_spatial_dimensions = [1], output_batch_dimension = 0, output_feature_dimension = 1, output_spatial_dimensions = [2]>, feature_group_count = 1 : i64, batch_group_count = 1 : i64, window_strides = array<i64: 1>, lhs_dilation = array<i64: 1>, rhs_dilation = array<i64: 1>, padding = dense<[[0, 0]]> : tensor<1x2xi64>, window_reversal = array<i1: false>} : (tensor<1x2x2xbf16>, tensor<1x1x1xbf16>) -> tensor<2x1x2xbf16>
    %3 = "stablehlo.constant"() {value = dense<[[[8.0, 8.0]], [[6.0, 4.0]]]> : tensor<2x1x2xbf16>} : () -> tensor<2x1x2xbf16>
    "check.expect_eq"(%2, %3) {assay.signed_zeros} : (tensor<2x1x2xbf16>, tensor<2x1x2xbf16>) -> ()
    "func.return"() : () -> ()
  }
}
