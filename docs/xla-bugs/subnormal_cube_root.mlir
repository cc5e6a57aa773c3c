// The cube root of a positive subnormal number is negative.
module {
  func.func private @inputs() -> (tensor<1xf32>) {
    %0 = "stablehlo.constant"() {value = dense<[4.0e-45]> : tensor<1xf32>} : () -> tensor<1xf32>
    "func.return"(%0) : (tensor<1xf32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<1xf32>
    %1 = "stablehlo.cbrt"(%0) : (tensor<1xf32>) -> tensor<1xf32>
    %2 = "stablehlo.constant"() {value = dense<[1.6139273e-15]> : tensor<1xf32>} : () -> tensor<1xf32>
    "check.expect_close"(%1, %2) {max_ulp_difference = 7 : ui64} : (tensor<1xf32>, tensor<1xf32>) -> ()
    "func.return"() : () -> ()
  }
}
