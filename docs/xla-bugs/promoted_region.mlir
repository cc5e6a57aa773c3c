// A reduction or scatter whose body has wider types than its operands.
module {
  func.func private @inputs() -> (tensor<1xf32>) {
    %0 = "stablehlo.constant"() {value = dense<[0.0]> : tensor<1xf32>} : () -> tensor<1xf32>
    "func.return"(%0) : (tensor<1xf32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<1xf32>
    %1 = "stablehlo.constant"() {value = dense<0xFF800000> : tensor<f32>} : () -> tensor<f32>
    %2 = "stablehlo.reduce"(%0, %1) ({
    ^bb0(%3: tensor<f64>, %4: tensor<f64>):
      %5 = "stablehlo.maximum"(%3, %4) : (tensor<f64>, tensor<f64>) -> tensor<f64>
      "stablehlo.return"(%5) : (tensor<f64>) -> ()
    }) {dimensions = array<i64: 0>} : (tensor<1xf32>, tensor<f32>) -> tensor<f64>
    %6 = "stablehlo.constant"() {value = dense<0.0> : tensor<f64>} : () -> tensor<f64>
    "check.expect_eq"(%2, %6) : (tensor<f64>, tensor<f64>) -> ()
    "func.return"() : () -> ()
  }
}
