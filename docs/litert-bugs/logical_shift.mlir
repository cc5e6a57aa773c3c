// A logical right shift of a negative number copies its sign bit.
module {
  func.func private @inputs() -> (tensor<i32>, tensor<i32>) {
    %0 = "stablehlo.constant"() {value = dense<2> : tensor<i32>} : () -> tensor<i32>
    %1 = "stablehlo.constant"() {value = dense<-8> : tensor<i32>} : () -> tensor<i32>
    "func.return"(%0, %1) : (tensor<i32>, tensor<i32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<i32>, tensor<i32>)
    %2 = "stablehlo.shift_right_logical"(%1, %0) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %3 = "stablehlo.constant"() {value = dense<1073741822> : tensor<i32>} : () -> tensor<i32>
    "check.expect_eq"(%2, %3) : (tensor<i32>, tensor<i32>) -> ()
    "func.return"() : () -> ()
  }
}
