// The constant 1 in f8e3m4 rounds to NaN.
module {
  func.func private @inputs() -> () {
    "func.return"() : () -> ()
  }
  func.func public @main() -> () {
    "func.call"() {callee = @inputs} : () -> ()
    %0 = "stablehlo.constant"() {value = dense<1.0> : tensor<f8E3M4>} : () -> tensor<f8E3M4>
    %1 = "stablehlo.round_nearest_afz"(%0) : (tensor<f8E3M4>) -> tensor<f8E3M4>
    %2 = "stablehlo.constant"() {value = dense<1.0> : tensor<f8E3M4>} : () -> tensor<f8E3M4>
    "check.expect_eq"(%1, %2) {assay.signed_zeros} : (tensor<f8E3M4>, tensor<f8E3M4>) -> ()
    "func.return"() : () -> ()
  }
}
