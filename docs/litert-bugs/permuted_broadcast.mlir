// A broadcast whose dimensions are out of order does not transpose.
module {
  func.func private @inputs() -> (tensor<2x2xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[[0, 0], [3, 0]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
    "func.return"(%0) : (tensor<2x2xi32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<2x2xi32>
    %1 = "stablehlo.broadcast_in_dim"(%0) {broadcast_dimensions = array<i64: 1, 0>} : (tensor<2x2xi32>) -> tensor<2x2x1xi32>
    %2 = "stablehlo.constant"() {value = dense<[[[0], [3]], [[0], [0]]]> : tensor<2x2x1xi32>} : () -> tensor<2x2x1xi32>
    "check.expect_eq"(%1, %2) : (tensor<2x2x1xi32>, tensor<2x2x1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
