// The sine of a large number is far outside [-1, 1].
module {
  func.func private @inputs() -> (tensor<1xf32>) {
    %0 = "stablehlo.constant"() {value = dense<[-3934084500000000.0]> : tensor<1xf32>} : () -> tensor<1xf32>
    "func.return"(%0) : (tensor<1xf32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<1xf32>
    %1 = "stablehlo.sine"(%0) : (tensor<1xf32>) -> tensor<1xf32>
    %2 = "stablehlo.constant"() {value = dense<[0.06191473]> : tensor<1xf32>} : () -> tensor<1xf32>
    "check.expect_close"(%1, %2) {max_ulp_difference = 8 : ui64} : (tensor<1xf32>, tensor<1xf32>) -> ()
    "func.return"() : () -> ()
  }
}
