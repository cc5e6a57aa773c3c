// The maximum of NaN and 0 is 0.
module {
  func.func private @inputs() -> (tensor<2xf32>, tensor<2xf32>) {
    %0 = "stablehlo.constant"() {value = dense<[0x7FC00000, 0.0]> : tensor<2xf32>} : () -> tensor<2xf32>
    %1 = "stablehlo.constant"() {value = dense<[0.0, 0.0]> : tensor<2xf32>} : () -> tensor<2xf32>
    "func.return"(%0, %1) : (tensor<2xf32>, tensor<2xf32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<2xf32>, tensor<2xf32>)
    %2 = "stablehlo.maximum"(%0, %1) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    %3 = "stablehlo.constant"() {value = dense<[0x7FC00000, 0.0]> : tensor<2xf32>} : () -> tensor<2xf32>
    "check.expect_eq"(%2, %3) : (tensor<2xf32>, tensor<2xf32>) -> ()
    "func.return"() : () -> ()
  }
}
