// The bits of a constant are permuted if its axes are.
module {
  func.func private @inputs() -> (tensor<2x2xf32>) {
    %0 = "stablehlo.constant"() {value = dense<[[0.0, 5.75], [0.0, 0.0]]> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
    "func.return"(%0) : (tensor<2x2xf32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<2x2xf32>
    %1 = "stablehlo.transpose"(%0) {permutation = array<i64: 1, 0>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
    %2 = "stablehlo.constant"() {value = dense<[[7.5, 6.5], [2.0, 8.0]]> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
    %3 = "stablehlo.compare"(%1, %2) {compare_type = #stablehlo<comparison_type TOTALORDER>, comparison_direction = #stablehlo<comparison_direction LT>} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xi1>
    %4 = "stablehlo.constant"() {value = dense<[[true, true], [false, true]]> : tensor<2x2xi1>} : () -> tensor<2x2xi1>
    "check.expect_eq"(%3, %4) : (tensor<2x2xi1>, tensor<2x2xi1>) -> ()
    "func.return"() : () -> ()
  }
}
