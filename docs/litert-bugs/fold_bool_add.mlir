// The constant true + true is false.
module {
  func.func private @inputs() -> () {
    "func.return"() : () -> ()
  }
  func.func public @main() -> () {
    "func.call"() {callee = @inputs} : () -> ()
    %0 = "stablehlo.constant"() {value = dense<true> : tensor<i1>} : () -> tensor<i1>
    %1 = "stablehlo.constant"() {value = dense<true> : tensor<i1>} : () -> tensor<i1>
    %2 = "stablehlo.add"(%1, %0) : (tensor<i1>, tensor<i1>) -> tensor<i1>
    %3 = "stablehlo.constant"() {value = dense<true> : tensor<i1>} : () -> tensor<i1>
    "check.expect_eq"(%2, %3) : (tensor<i1>, tensor<i1>) -> ()
    "func.return"() : () -> ()
  }
}
