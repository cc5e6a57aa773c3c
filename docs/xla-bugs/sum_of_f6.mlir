// Arithmetic on f6 or f8e5m3fnu.
module {
  func.func private @inputs() -> (tensor<1xf6E2M3FN>, tensor<1xf6E2M3FN>) {
    %0 = "stablehlo.constant"() {value = dense<[1.0]> : tensor<1xf6E2M3FN>} : () -> tensor<1xf6E2M3FN>
    %1 = "stablehlo.constant"() {value = dense<[1.0]> : tensor<1xf6E2M3FN>} : () -> tensor<1xf6E2M3FN>
    "func.return"(%0, %1) : (tensor<1xf6E2M3FN>, tensor<1xf6E2M3FN>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<1xf6E2M3FN>, tensor<1xf6E2M3FN>)
    %2 = "stablehlo.add"(%0, %1) : (tensor<1xf6E2M3FN>, tensor<1xf6E2M3FN>) -> tensor<1xf6E2M3FN>
    %3 = "stablehlo.constant"() {value = dense<[2.0]> : tensor<1xf6E2M3FN>} : () -> tensor<1xf6E2M3FN>
    "check.expect_eq"(%2, %3) {assay.signed_zeros} : (tensor<1xf6E2M3FN>, tensor<1xf6E2M3FN>) -> ()
    "func.return"() : () -> ()
  }
}
