// The maximum of boolean constants and a comparison of broadcast constants is false where it should be true.
module {
  func.func private @inputs() -> () {
    "func.return"() : () -> ()
  }
  func.func public @main() -> () {
    "func.call"() {callee = @inputs} : () -> ()
    %0 = "stablehlo.constant"() {value = dense<[22.0, 20.0]> : tensor<2xf32>} : () -> tensor<2xf32>
    %1 = "stablehlo.broadcast_in_dim"(%0) {broadcast_dimensions = array<i64: 0>} : (tensor<2xf32>) -> tensor<2x2xf32>
    %2 = "stablehlo.compare"(%1, %1) {comparison_direction = #stablehlo<comparison_direction LT>, compare_type = #stablehlo<comparison_type FLOAT>} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xi1>
    %3 = "stablehlo.constant"() {value = dense<[[false, true], [true, false]]> : tensor<2x2xi1>} : () -> tensor<2x2xi1>
    %4 = "stablehlo.maximum"(%2, %3) : (tensor<2x2xi1>, tensor<2x2xi1>) -> tensor<2x2xi1>
    %5 = "stablehlo.constant"() {value = dense<[[false, true], [true, false]]> : tensor<2x2xi1>} : () -> tensor<2x2xi1>
    "check.expect_eq"(%4, %5) : (tensor<2x2xi1>, tensor<2x2xi1>) -> ()
    "func.return"() : () -> ()
  }
}
