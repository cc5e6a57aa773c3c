// The logarithm of a number just over 1 is half as large again as it should be.
module {
  func.func private @inputs() -> (tensor<1xf32>) {
    %0 = "stablehlo.constant"() {value = dense<[1.0000002]> : tensor<1xf32>} : () -> tensor<1xf32>
    "func.return"(%0) : (tensor<1xf32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<1xf32>
    %1 = "stablehlo.log"(%0) : (tensor<1xf32>) -> tensor<1xf32>
    %2 = "stablehlo.constant"() {value = dense<[2.3841855e-07]> : tensor<1xf32>} : () -> tensor<1xf32>
    "check.expect_close"(%1, %2) {max_ulp_difference = 5 : ui64} : (tensor<1xf32>, tensor<1xf32>) -> ()
    "func.return"() : () -> ()
  }
}
