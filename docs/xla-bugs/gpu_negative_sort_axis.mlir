// A sort along a negative axis.
module {
  func.func private @inputs() -> (tensor<1x1xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[[0]]> : tensor<1x1xi32>} : () -> tensor<1x1xi32>
    "func.return"(%0) : (tensor<1x1xi32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<1x1xi32>
    %1 = "stablehlo.sort"(%0) ({
    ^bb0(%2: tensor<i32>, %3: tensor<i32>):
      %4 = "stablehlo.compare"(%3, %2) {comparison_direction = #stablehlo<comparison_direction LT>, compare_type = #stablehlo<comparison_type SIGNED>} : (tensor<i32>, tensor<i32>) -> tensor<i1>
      "stablehlo.return"(%4) : (tensor<i1>) -> ()
    }) {dimension = -2 : i64, is_stable = true} : (tensor<1x1xi32>) -> tensor<1x1xi32>
    %5 = "stablehlo.constant"() {value = dense<[[0]]> : tensor<1x1xi32>} : () -> tensor<1x1xi32>
    "check.expect_eq"(%1, %5) : (tensor<1x1xi32>, tensor<1x1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
