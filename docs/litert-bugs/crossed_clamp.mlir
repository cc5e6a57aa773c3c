// A clamp whose lower bound is over its upper one gives the lower.
module {
  func.func private @inputs() -> (tensor<i32>, tensor<i32>, tensor<i32>) {
    %0 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %1 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %2 = "stablehlo.constant"() {value = dense<44> : tensor<i32>} : () -> tensor<i32>
    "func.return"(%0, %1, %2) : (tensor<i32>, tensor<i32>, tensor<i32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1, %2 = "func.call"() {callee = @inputs} : () -> (tensor<i32>, tensor<i32>, tensor<i32>)
    %3 = "stablehlo.clamp"(%2, %1, %0) : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<i32>
    %4 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    "check.expect_eq"(%3, %4) : (tensor<i32>, tensor<i32>) -> ()
    "func.return"() : () -> ()
  }
}
