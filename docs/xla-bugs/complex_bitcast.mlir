// A bitcast from c64 to c128.
module {
  func.func private @inputs() -> (tensor<2xcomplex<f32>>) {
    %0 = "stablehlo.constant"() {value = dense<[(0.0,0.0), (0.0,0.0)]> : tensor<2xcomplex<f32>>} : () -> tensor<2xcomplex<f32>>
    "func.return"(%0) : (tensor<2xcomplex<f32>>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<2xcomplex<f32>>
    %1 = "stablehlo.bitcast_convert"(%0) : (tensor<2xcomplex<f32>>) -> tensor<complex<f64>>
    %2 = "stablehlo.constant"() {value = dense<(0.0,0.0)> : tensor<complex<f64>>} : () -> tensor<complex<f64>>
    "check.expect_eq"(%1, %2) {assay.signed_zeros} : (tensor<complex<f64>>, tensor<complex<f64>>) -> ()
    "func.return"() : () -> ()
  }
}
