// The largest f4 or f6 converts to the largest integer.
module {
  func.func private @inputs() -> (tensor<1xf4E2M1FN>) {
    %0 = "stablehlo.constant"() {value = dense<[6.0]> : tensor<1xf4E2M1FN>} : () -> tensor<1xf4E2M1FN>
    "func.return"(%0) : (tensor<1xf4E2M1FN>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<1xf4E2M1FN>
    %1 = "stablehlo.convert"(%0) : (tensor<1xf4E2M1FN>) -> tensor<1xi32>
    %2 = "stablehlo.constant"() {value = dense<[6]> : tensor<1xi32>} : () -> tensor<1xi32>
    "check.expect_eq"(%1, %2) : (tensor<1xi32>, tensor<1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
