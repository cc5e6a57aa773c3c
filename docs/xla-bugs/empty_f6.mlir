// An empty array of f6.
module {
  func.func private @inputs() -> () {
    "func.return"() : () -> ()
  }
  func.func public @main() -> () {
    "func.call"() {callee = @inputs} : () -> ()
    %0 = "stablehlo.iota"() {iota_dimension = 0 : i64} : () -> tensor<0xf6E2M3FN>
    %1 = "stablehlo.constant"() {value = dense<> : tensor<0xf6E2M3FN>} : () -> tensor<0xf6E2M3FN>
    "check.expect_eq"(%0, %1) {assay.signed_zeros} : (tensor<0xf6E2M3FN>, tensor<0xf6E2M3FN>) -> ()
    "func.return"() : () -> ()
  }
}
