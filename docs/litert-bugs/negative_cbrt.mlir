// The cube root of -1 gives NaN.
module {
  func.func private @inputs() -> (tensor<f32>) {
    %0 = "stablehlo.constant"() {value = dense<-1.0> : tensor<f32>} : () -> tensor<f32>
    "func.return"(%0) : (tensor<f32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<f32>
    %1 = "stablehlo.cbrt"(%0) : (tensor<f32>) -> tensor<f32>
    %2 = "stablehlo.constant"() {value = dense<-1.0> : tensor<f32>} : () -> tensor<f32>
    "check.expect_almost_eq"(%1, %2) {tolerance = 0.0009765625 : f64} : (tensor<f32>, tensor<f32>) -> ()
    "func.return"() : () -> ()
  }
}
