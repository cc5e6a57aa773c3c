// A padded convolution of complex numbers.
module {
  func.func private @inputs() -> (tensor<1x1x1xcomplex<f32>>, tensor<1x1x1xcomplex<f32>>) {
    %0 = "stablehlo.constant"() {value = dense<[[[(0.0,0.0)]]]> : tensor<1x1x1xcomplex<f32>>} : () -> tensor<1x1x1xcomplex<f32>>
    %1 = "stablehlo.constant"() {value = dense<[[[(0.0,0.0)]]]> : tensor<1x1x1xcomplex<f32>>} : () -> tensor<1x1x1xcomplex<f32>>
    "func.return"(%0, %1) : (tensor<1x1x1xcomplex<f32>>, tensor<1x1x1xcomplex<f32>>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<1x1x1xcomplex<f32>>, tensor<1x1x1xcomplex<f32>>)
    %2 = "stablehlo.convolution"(%0, %1) {feature_group_count = 1 : i64, batch_group_count = 1 : i64, window_strides = array<i64: 1>, lhs_dilation = array<i64: 1>, rhs_dilation = array<i64: 1>, window_reversal = array<i1: false>, padding = dense<[[0, 1]]> : tensor<1x2xi64>, dimension_numbers = #stablehlo.conv<raw input_batch_dimension = 1, input_feature_dimension = 2, input_spatial_dimensions = [0], kernel_output_feature_dimension = 1, kernel_input_feature_dimension = 0, kernel_spatial_dimensions = [2], output_batch_dimension = 0, output_feature_dimension = 1, output_spatial_dimensions = [2]>} : (tensor<1x1x1xcomplex<f32>>, tensor<1x1x1xcomplex<f32>>) -> tensor<1x1x2xcomplex<f32>>
    %3 = "stablehlo.constant"() {value = dense<[[[(0.0,0.0), (0.0,0.0)]]]> : tensor<1x1x2xcomplex<f32>>} : () -> tensor<1x1x2xcomplex<f32>>
    "check.expect_eq"(%2, %3) : (tensor<1x1x2xcomplex<f32>>, tensor<1x1x2xcomplex<f32>>) -> ()
    "func.return"() : () -> ()
  }
}
