// A comparison with a broadcast whose dimensions are out of order.
module {
  func.func private @inputs() -> (tensor<3x1x2xi32>, tensor<1x3xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[[[0, 0]], [[0, 0]], [[0, 0]]]> : tensor<3x1x2xi32>} : () -> tensor<3x1x2xi32>
    %1 = "stablehlo.constant"() {value = dense<[[0, 0, 0]]> : tensor<1x3xi32>} : () -> tensor<1x3xi32>
    "func.return"(%0, %1) : (tensor<3x1x2xi32>, tensor<1x3xi32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<3x1x2xi32>, tensor<1x3xi32>)
    %2 = "stablehlo.broadcast_in_dim"(%1) {broadcast_dimensions = array<i64: 1, 0>} : (tensor<1x3xi32>) -> tensor<3x1x2xi32>
    %3 = "stablehlo.compare"(%0, %2) {comparison_direction = #stablehlo<comparison_direction LT>, compare_type = #stablehlo<comparison_type SIGNED>} : (tensor<3x1x2xi32>, tensor<3x1x2xi32>) -> tensor<3x1x2xi1>
    %4 = "stablehlo.constant"() {value = dense<[[[false, false]], [[false, false]], [[false, false]]]> : tensor<3x1x2xi1>} : () -> tensor<3x1x2xi1>
    "check.expect_eq"(%3, %4) : (tensor<3x1x2xi1>, tensor<3x1x2xi1>) -> ()
    "func.return"() : () -> ()
  }
}
