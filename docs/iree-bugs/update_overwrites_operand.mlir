// An argument that is updated and also returned comes back updated.
module {
  func.func private @inputs() -> (tensor<1xi32>, tensor<2xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[0]> : tensor<1xi32>} : () -> tensor<1xi32>
    %1 = "stablehlo.constant"() {value = dense<[2, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    "func.return"(%0, %1) : (tensor<1xi32>, tensor<2xi32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<1xi32>, tensor<2xi32>)
    %2 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %3 = "stablehlo.dynamic_update_slice"(%1, %0, %2) : (tensor<2xi32>, tensor<1xi32>, tensor<i32>) -> tensor<2xi32>
    %4 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    "check.expect_eq"(%3, %4) : (tensor<2xi32>, tensor<2xi32>) -> ()
    %5 = "stablehlo.constant"() {value = dense<[2, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    "check.expect_eq"(%1, %5) : (tensor<2xi32>, tensor<2xi32>) -> ()
    "func.return"() : () -> ()
  }
}
