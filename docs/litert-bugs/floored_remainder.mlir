// The remainder of -2 by 4 takes the sign of the divisor.
module {
  func.func private @inputs() -> (tensor<i32>, tensor<i32>) {
    %0 = "stablehlo.constant"() {value = dense<-2> : tensor<i32>} : () -> tensor<i32>
    %1 = "stablehlo.constant"() {value = dense<4> : tensor<i32>} : () -> tensor<i32>
    "func.return"(%0, %1) : (tensor<i32>, tensor<i32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<i32>, tensor<i32>)
    %2 = "stablehlo.remainder"(%0, %1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %3 = "stablehlo.constant"() {value = dense<-2> : tensor<i32>} : () -> tensor<i32>
    "check.expect_eq"(%2, %3) : (tensor<i32>, tensor<i32>) -> ()
    "func.return"() : () -> ()
  }
}
