// top_k of a type of under 8 bits.
module {
  func.func private @inputs() -> (tensor<1xf4E2M1FN>) {
    %0 = "stablehlo.constant"() {value = dense<[0.0]> : tensor<1xf4E2M1FN>} : () -> tensor<1xf4E2M1FN>
    "func.return"(%0) : (tensor<1xf4E2M1FN>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<1xf4E2M1FN>
    %1, %2 = "chlo.top_k"(%0) {k = 1 : i64} : (tensor<1xf4E2M1FN>) -> (tensor<1xf4E2M1FN>, tensor<1xi32>)
    %3 = "stablehlo.constant"() {value = dense<[0]> : tensor<1xi32>} : () -> tensor<1xi32>
    "check.expect_eq"(%2, %3) : (tensor<1xi32>, tensor<1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
