// popcnt of a negative i4 counts four bits too many.
module {
  func.func private @inputs() -> (tensor<1xi4>) {
    %0 = "stablehlo.constant"() {value = dense<[-8]> : tensor<1xi4>} : () -> tensor<1xi4>
    "func.return"(%0) : (tensor<1xi4>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<1xi4>
    %1 = "stablehlo.popcnt"(%0) : (tensor<1xi4>) -> tensor<1xi4>
    %2 = "stablehlo.constant"() {value = dense<[1]> : tensor<1xi4>} : () -> tensor<1xi4>
    "check.expect_eq"(%1, %2) : (tensor<1xi4>, tensor<1xi4>) -> ()
    "func.return"() : () -> ()
  }
}
