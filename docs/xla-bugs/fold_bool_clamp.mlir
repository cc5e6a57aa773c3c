// A clamp of constant booleans gives the upper bound.
module {
  func.func private @inputs() -> () {
    "func.return"() : () -> ()
  }
  func.func public @main() -> () {
    "func.call"() {callee = @inputs} : () -> ()
    %0 = "stablehlo.constant"() {value = dense<false> : tensor<i1>} : () -> tensor<i1>
    %1 = "stablehlo.constant"() {value = dense<false> : tensor<i1>} : () -> tensor<i1>
    %2 = "stablehlo.constant"() {value = dense<true> : tensor<i1>} : () -> tensor<i1>
    %3 = "stablehlo.clamp"(%1, %0, %2) : (tensor<i1>, tensor<i1>, tensor<i1>) -> tensor<i1>
    %4 = "stablehlo.constant"() {value = dense<false> : tensor<i1>} : () -> tensor<i1>
    "check.expect_eq"(%3, %4) : (tensor<i1>, tensor<i1>) -> ()
    "func.return"() : () -> ()
  }
}
