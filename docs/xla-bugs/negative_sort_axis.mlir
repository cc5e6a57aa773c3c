// A sort along a negative axis is at times dropped.
module {
  func.func private @inputs() -> (tensor<4x1xi1>) {
    %0 = "stablehlo.constant"() {value = dense<[[false], [false], [true], [false]]> : tensor<4x1xi1>} : () -> tensor<4x1xi1>
    "func.return"(%0) : (tensor<4x1xi1>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<4x1xi1>
    %1 = "stablehlo.sort"(%0) ({
    ^bb0(%2: tensor<i1>, %3: tensor<i1>):
      %4 = "stablehlo.compare"(%3, %2) {comparison_direction = #stablehlo<comparison_direction LT>, compare_type = #stablehlo<comparison_type UNSIGNED>} : (tensor<i1>, tensor<i1>) -> tensor<i1>
      "stablehlo.return"(%4) : (tensor<i1>) -> ()
    }) {dimension = -2 : i64, is_stable = true} : (tensor<4x1xi1>) -> tensor<4x1xi1>
    %5 = "stablehlo.sort"(%1) ({
    ^bb0(%6: tensor<i1>, %7: tensor<i1>):
      %8 = "stablehlo.compare"(%6, %7) {comparison_direction = #stablehlo<comparison_direction GT>, compare_type = #stablehlo<comparison_type UNSIGNED>} : (tensor<i1>, tensor<i1>) -> tensor<i1>
      "stablehlo.return"(%8) : (tensor<i1>) -> ()
    }) {dimension = 1 : i64, is_stable = true} : (tensor<4x1xi1>) -> tensor<4x1xi1>
    %9 = "stablehlo.constant"() {value = dense<[[true], [false], [false], [false]]> : tensor<4x1xi1>} : () -> tensor<4x1xi1>
    "check.expect_eq"(%5, %9) : (tensor<4x1xi1>, tensor<4x1xi1>) -> ()
    "func.return"() : () -> ()
  }
}
