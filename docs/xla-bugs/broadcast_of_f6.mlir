// A broadcast, a reshape or an iota of f6.
module {
  func.func private @inputs() -> (tensor<f6E2M3FN>) {
    %0 = "stablehlo.constant"() {value = dense<0.0> : tensor<f6E2M3FN>} : () -> tensor<f6E2M3FN>
    "func.return"(%0) : (tensor<f6E2M3FN>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<f6E2M3FN>
    %1 = "stablehlo.broadcast_in_dim"(%0) {broadcast_dimensions = array<i64>} : (tensor<f6E2M3FN>) -> tensor<1xf6E2M3FN>
    %2 = "stablehlo.constant"() {value = dense<[0.0]> : tensor<1xf6E2M3FN>} : () -> tensor<1xf6E2M3FN>
    "check.expect_eq"(%1, %2) {assay.signed_zeros} : (tensor<1xf6E2M3FN>, tensor<1xf6E2M3FN>) -> ()
    "func.return"() : () -> ()
  }
}
