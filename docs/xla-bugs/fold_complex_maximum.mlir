// A complex maximum in a region, on constants.
module {
  func.func private @inputs() -> () {
    "func.return"() : () -> ()
  }
  func.func public @main() -> () {
    "func.call"() {callee = @inputs} : () -> ()
    %0 = "stablehlo.constant"() {value = dense<[(6.0,3.0)]> : tensor<1xcomplex<f32>>} : () -> tensor<1xcomplex<f32>>
    %1 = "stablehlo.constant"() {value = dense<(0.0,0.0)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
    %2 = "stablehlo.reduce_window"(%0, %1) ({
    ^bb0(%3: tensor<complex<f32>>, %4: tensor<complex<f32>>):
      %5 = "stablehlo.maximum"(%3, %4) : (tensor<complex<f32>>, tensor<complex<f32>>) -> tensor<complex<f32>>
      "stablehlo.return"(%5) : (tensor<complex<f32>>) -> ()
    }) {window_dimensions = array<i64: 2>, window_strides = array<i64: 1>, base_dilations = array<i64: 1>, window_dilations = array<i64: 1>, padding = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<1xcomplex<f32>>, tensor<complex<f32>>) -> tensor<1xcomplex<f32>>
    %6 = "stablehlo.constant"() {value = dense<[(6.0,3.0)]> : tensor<1xcomplex<f32>>} : () -> tensor<1xcomplex<f32>>
    "check.expect_eq"(%2, %6) {assay.signed_zeros} : (tensor<1xcomplex<f32>>, tensor<1xcomplex<f32>>) -> ()
    "func.return"() : () -> ()
  }
}
