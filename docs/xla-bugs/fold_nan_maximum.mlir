// The maximum of two constants drops a NaN.
module {
  func.func private @inputs() -> () {
    "func.return"() : () -> ()
  }
  func.func public @main() -> () {
    "func.call"() {callee = @inputs} : () -> ()
    %0 = "stablehlo.constant"() {value = dense<0x7FC00000> : tensor<f32>} : () -> tensor<f32>
    %1 = "stablehlo.constant"() {value = dense<4.5> : tensor<f32>} : () -> tensor<f32>
    %2 = "stablehlo.maximum"(%0, %1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    %3 = "stablehlo.constant"() {value = dense<0x7FC00000> : tensor<f32>} : () -> tensor<f32>
    "check.expect_eq"(%2, %3) : (tensor<f32>, tensor<f32>) -> ()
    "func.return"() : () -> ()
  }
}
