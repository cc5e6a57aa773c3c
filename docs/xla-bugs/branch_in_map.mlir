// A map whose body is one branch.
module {
  func.func private @inputs() -> (tensor<1xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[0]> : tensor<1xi32>} : () -> tensor<1xi32>
    "func.return"(%0) : (tensor<1xi32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<1xi32>
    %1 = "stablehlo.map"(%0) ({
    ^bb0(%2: tensor<i32>):
      %3 = "stablehlo.case"(%2) ({
        "stablehlo.return"(%2) : (tensor<i32>) -> ()
      }) : (tensor<i32>) -> tensor<i32>
      "stablehlo.return"(%3) : (tensor<i32>) -> ()
    }) {dimensions = array<i64: 0>} : (tensor<1xi32>) -> tensor<1xi32>
    %4 = "stablehlo.constant"() {value = dense<[0]> : tensor<1xi32>} : () -> tensor<1xi32>
    "check.expect_eq"(%1, %4) : (tensor<1xi32>, tensor<1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
