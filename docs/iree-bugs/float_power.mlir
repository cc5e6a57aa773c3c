// 0 to the power of 0 gives NaN.
module {
  func.func private @inputs() -> (tensor<1xf32>, tensor<1xf32>) {
    %0 = "stablehlo.constant"() {value = dense<[0.0]> : tensor<1xf32>} : () -> tensor<1xf32>
    %1 = "stablehlo.constant"() {value = dense<[0.0]> : tensor<1xf32>} : () -> tensor<1xf32>
    "func.return"(%0, %1) : (tensor<1xf32>, tensor<1xf32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<1xf32>, tensor<1xf32>)
    %2 = "stablehlo.power"(%0, %1) : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
    %3 = "stablehlo.constant"() {value = dense<[1.0]> : tensor<1xf32>} : () -> tensor<1xf32>
    "check.expect_close"(%2, %3) {max_ulp_difference = 32 : ui64} : (tensor<1xf32>, tensor<1xf32>) -> ()
    "func.return"() : () -> ()
  }
}
