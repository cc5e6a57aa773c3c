// The absolute value of complex constants that are real and not negative.
module {
  func.func private @inputs() -> () {
    "func.return"() : () -> ()
  }
  func.func public @main() -> () {
    "func.call"() {callee = @inputs} : () -> ()
    %0 = "stablehlo.constant"() {value = dense<[(0.0,0.0), (1.0,0.0)]> : tensor<2xcomplex<f32>>} : () -> tensor<2xcomplex<f32>>
    %1 = "stablehlo.abs"(%0) : (tensor<2xcomplex<f32>>) -> tensor<2xf32>
    %2 = "stablehlo.constant"() {value = dense<[0.0, 1.0]> : tensor<2xf32>} : () -> tensor<2xf32>
    "check.expect_almost_eq"(%1, %2) {tolerance = 0.0009765625018189894 : f64} : (tensor<2xf32>, tensor<2xf32>) -> ()
    "func.return"() : () -> ()
  }
}
