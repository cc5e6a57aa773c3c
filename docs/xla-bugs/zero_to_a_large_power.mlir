// 0 to the power of a multiple of 64 gives 1.
module {
  func.func private @inputs() -> (tensor<i64>, tensor<i64>) {
    %0 = "stablehlo.constant"() {value = dense<0> : tensor<i64>} : () -> tensor<i64>
    %1 = "stablehlo.constant"() {value = dense<4611686018427387904> : tensor<i64>} : () -> tensor<i64>
    "func.return"(%0, %1) : (tensor<i64>, tensor<i64>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<i64>, tensor<i64>)
    %2 = "stablehlo.power"(%0, %1) : (tensor<i64>, tensor<i64>) -> tensor<i64>
    %3 = "stablehlo.constant"() {value = dense<0> : tensor<i64>} : () -> tensor<i64>
    "check.expect_eq"(%2, %3) : (tensor<i64>, tensor<i64>) -> ()
    "func.return"() : () -> ()
  }
}
