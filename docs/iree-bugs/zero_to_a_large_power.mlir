// The integer 0 to the power of 2097152 gives 1.
module {
  func.func private @inputs() -> (tensor<1xi32>, tensor<1xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[0]> : tensor<1xi32>} : () -> tensor<1xi32>
    %1 = "stablehlo.constant"() {value = dense<[2097152]> : tensor<1xi32>} : () -> tensor<1xi32>
    "func.return"(%0, %1) : (tensor<1xi32>, tensor<1xi32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<1xi32>, tensor<1xi32>)
    %2 = "stablehlo.power"(%0, %1) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
    %3 = "stablehlo.constant"() {value = dense<[0]> : tensor<1xi32>} : () -> tensor<1xi32>
    "check.expect_eq"(%2, %3) : (tensor<1xi32>, tensor<1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
