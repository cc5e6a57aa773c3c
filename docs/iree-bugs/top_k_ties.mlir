// top_k picks a later one of equal elements.
module {
  func.func private @inputs() -> (tensor<4xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[0, -2147483648, 2147483647, 0]> : tensor<4xi32>} : () -> tensor<4xi32>
    "func.return"(%0) : (tensor<4xi32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<4xi32>
    %1, %2 = "chlo.top_k"(%0) {k = 2 : i64} : (tensor<4xi32>) -> (tensor<2xi32>, tensor<2xi32>)
    %3 = "stablehlo.constant"() {value = dense<[2147483647, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    "check.expect_eq"(%1, %3) : (tensor<2xi32>, tensor<2xi32>) -> ()
    %4 = "stablehlo.constant"() {value = dense<[2, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    "check.expect_eq"(%2, %4) : (tensor<2xi32>, tensor<2xi32>) -> ()
    "func.return"() : () -> ()
  }
}
