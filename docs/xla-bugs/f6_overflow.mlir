// An overflow of f6 gives 0, which no shipped profile allows.
module {
  func.func private @inputs() -> (tensor<1xf32>) {
    %0 = "stablehlo.constant"() {value = dense<[0x7F800000]> : tensor<1xf32>} : () -> tensor<1xf32>
    "func.return"(%0) : (tensor<1xf32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<1xf32>
    %1 = "stablehlo.convert"(%0) : (tensor<1xf32>) -> tensor<1xf6E2M3FN>
    %2 = "stablehlo.constant"() {value = dense<[7.5]> : tensor<1xf6E2M3FN>} : () -> tensor<1xf6E2M3FN>
    "check.expect_eq"(%1, %2) {assay.signed_zeros} : (tensor<1xf6E2M3FN>, tensor<1xf6E2M3FN>) -> ()
    "func.return"() : () -> ()
  }
}
