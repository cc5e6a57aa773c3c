// The sign of -0 is 0, and not -0.
module {
  func.func private @inputs() -> (tensor<1xf32>) {
    %0 = "stablehlo.constant"() {value = dense<[-0.0]> : tensor<1xf32>} : () -> tensor<1xf32>
    "func.return"(%0) : (tensor<1xf32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<1xf32>
    %1 = "stablehlo.sign"(%0) : (tensor<1xf32>) -> tensor<1xf32>
    %2 = "stablehlo.constant"() {value = dense<[-0.0]> : tensor<1xf32>} : () -> tensor<1xf32>
    "check.expect_eq"(%1, %2) {assay.signed_zeros} : (tensor<1xf32>, tensor<1xf32>) -> ()
    "func.return"() : () -> ()
  }
}
