// The constant -1 has -32 leading zeros.
module {
  func.func private @inputs() -> () {
    "func.return"() : () -> ()
  }
  func.func public @main() -> () {
    "func.call"() {callee = @inputs} : () -> ()
    %0 = "stablehlo.constant"() {value = dense<-1> : tensor<i32>} : () -> tensor<i32>
    %1 = "stablehlo.count_leading_zeros"(%0) : (tensor<i32>) -> tensor<i32>
    %2 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    "check.expect_eq"(%1, %2) : (tensor<i32>, tensor<i32>) -> ()
    "func.return"() : () -> ()
  }
}
