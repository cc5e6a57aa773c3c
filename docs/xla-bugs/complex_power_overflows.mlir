// A small complex power gives NaN.
module {
  func.func private @inputs() -> (tensor<complex<f32>>, tensor<complex<f32>>) {
    %0 = "stablehlo.constant"() {value = dense<(0.0,6.0)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
    %1 = "stablehlo.constant"() {value = dense<(-104.0,-96.0)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
    "func.return"(%0, %1) : (tensor<complex<f32>>, tensor<complex<f32>>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<complex<f32>>, tensor<complex<f32>>)
    %2 = "stablehlo.power"(%0, %1) : (tensor<complex<f32>>, tensor<complex<f32>>) -> tensor<complex<f32>>
    %3 = "stablehlo.constant"() {value = dense<(-2.5984546e-16,-2.5638089e-16)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
    "check.expect_almost_eq"(%2, %3) {tolerance = 0.0009765625 : f64} : (tensor<complex<f32>>, tensor<complex<f32>>) -> ()
    "func.return"() : () -> ()
  }
}
