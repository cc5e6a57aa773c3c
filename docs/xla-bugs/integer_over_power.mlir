// An integer divided by a power gives 0.
module {
  func.func private @inputs() -> (tensor<i32>, tensor<i32>, tensor<i32>) {
    %0 = "stablehlo.constant"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
    %1 = "stablehlo.constant"() {value = dense<-9> : tensor<i32>} : () -> tensor<i32>
    %2 = "stablehlo.constant"() {value = dense<-4> : tensor<i32>} : () -> tensor<i32>
    "func.return"(%0, %1, %2) : (tensor<i32>, tensor<i32>, tensor<i32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1, %2 = "func.call"() {callee = @inputs} : () -> (tensor<i32>, tensor<i32>, tensor<i32>)
    %3 = "stablehlo.power"(%2, %0) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %4 = "stablehlo.divide"(%1, %3) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %5 = "stablehlo.constant"() {value = dense<2> : tensor<i32>} : () -> tensor<i32>
    "check.expect_eq"(%4, %5) : (tensor<i32>, tensor<i32>) -> ()
    "func.return"() : () -> ()
  }
}
