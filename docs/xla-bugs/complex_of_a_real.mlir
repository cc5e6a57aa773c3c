// A complex number made of the parts of a real one comes back real.
module {
  func.func private @inputs() -> (tensor<f32>) {
    %0 = "stablehlo.constant"() {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
    "func.return"(%0) : (tensor<f32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<f32>
    %1 = "stablehlo.real"(%0) : (tensor<f32>) -> tensor<f32>
    %2 = "stablehlo.imag"(%0) : (tensor<f32>) -> tensor<f32>
    %3 = "stablehlo.complex"(%1, %2) : (tensor<f32>, tensor<f32>) -> tensor<complex<f32>>
    %4 = "stablehlo.constant"() {value = dense<(0.0,0.0)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
    "check.expect_eq"(%3, %4) {assay.signed_zeros} : (tensor<complex<f32>>, tensor<complex<f32>>) -> ()
    "func.return"() : () -> ()
  }
}
