// The maximum of a clamp and its lower bound loses that bound if it is over the upper one.
module {
  func.func private @inputs() -> (tensor<i32>, tensor<i32>, tensor<i32>) {
    %0 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %1 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %2 = "stablehlo.constant"() {value = dense<-12> : tensor<i32>} : () -> tensor<i32>
    "func.return"(%0, %1, %2) : (tensor<i32>, tensor<i32>, tensor<i32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1, %2 = "func.call"() {callee = @inputs} : () -> (tensor<i32>, tensor<i32>, tensor<i32>)
    %3 = "stablehlo.clamp"(%0, %1, %2) : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<i32>
    %4 = "stablehlo.maximum"(%0, %3) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %5 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    "check.expect_eq"(%4, %5) : (tensor<i32>, tensor<i32>) -> ()
    "func.return"() : () -> ()
  }
}
