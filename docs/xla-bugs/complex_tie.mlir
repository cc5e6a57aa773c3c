// A complex maximum ignores the imaginary parts.
module {
  func.func private @inputs() -> (tensor<complex<f32>>, tensor<complex<f32>>) {
    %0 = "stablehlo.constant"() {value = dense<(0.0,0.0)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
    %1 = "stablehlo.constant"() {value = dense<(0.0,-0.75)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
    "func.return"(%0, %1) : (tensor<complex<f32>>, tensor<complex<f32>>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<complex<f32>>, tensor<complex<f32>>)
    %2 = "stablehlo.maximum"(%1, %0) : (tensor<complex<f32>>, tensor<complex<f32>>) -> tensor<complex<f32>>
    %3 = "stablehlo.constant"() {value = dense<(0.0,0.0)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
    "check.expect_eq"(%2, %3) {assay.signed_zeros} : (tensor<complex<f32>>, tensor<complex<f32>>) -> ()
    "func.return"() : () -> ()
  }
}
