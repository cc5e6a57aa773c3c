// The negation of 0 is 0, and not -0.
module {
  func.func private @inputs() -> (tensor<f32>) {
    %0 = "stablehlo.constant"() {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
    "func.return"(%0) : (tensor<f32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<f32>
    %1 = "stablehlo.negate"(%0) : (tensor<f32>) -> tensor<f32>
    %2 = "stablehlo.constant"() {value = dense<-0.0> : tensor<f32>} : () -> tensor<f32>
    "check.expect_eq"(%1, %2) {assay.signed_zeros} : (tensor<f32>, tensor<f32>) -> ()
    "func.return"() : () -> ()
  }
}
