// A clamp of constants drops a NaN.
module {
  func.func private @inputs() -> () {
    "func.return"() : () -> ()
  }
  func.func public @main() -> () {
    "func.call"() {callee = @inputs} : () -> ()
    %0 = "stablehlo.constant"() {value = dense<[6.0, 0x7FC00000]> : tensor<2xf32>} : () -> tensor<2xf32>
    %1 = "stablehlo.constant"() {value = dense<[6.0, 6.0]> : tensor<2xf32>} : () -> tensor<2xf32>
    %2 = "stablehlo.constant"() {value = dense<0.0> : tensor<2xf32>} : () -> tensor<2xf32>
    %3 = "stablehlo.clamp"(%1, %2, %0) : (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    %4 = "stablehlo.constant"() {value = dense<[6.0, 0x7FC00000]> : tensor<2xf32>} : () -> tensor<2xf32>
    "check.expect_eq"(%3, %4) : (tensor<2xf32>, tensor<2xf32>) -> ()
    "func.return"() : () -> ()
  }
}
