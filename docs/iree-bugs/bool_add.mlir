// true + true is false.
module {
  func.func private @inputs() -> (tensor<1xi1>, tensor<1xi1>) {
    %0 = "stablehlo.constant"() {value = dense<[true]> : tensor<1xi1>} : () -> tensor<1xi1>
    %1 = "stablehlo.constant"() {value = dense<[true]> : tensor<1xi1>} : () -> tensor<1xi1>
    "func.return"(%0, %1) : (tensor<1xi1>, tensor<1xi1>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<1xi1>, tensor<1xi1>)
    %2 = "stablehlo.add"(%0, %1) : (tensor<1xi1>, tensor<1xi1>) -> tensor<1xi1>
    %3 = "stablehlo.constant"() {value = dense<[true]> : tensor<1xi1>} : () -> tensor<1xi1>
    "check.expect_eq"(%2, %3) : (tensor<1xi1>, tensor<1xi1>) -> ()
    "func.return"() : () -> ()
  }
}
