// A sort of 2-bit integers corrupts the heap.
module {
  func.func private @inputs() -> (tensor<9x3xui2>) {
    %0 = "stablehlo.constant"() {value = dense<[[0, 0, 0], [0, 0, 0], [0, 0, 3], [0, 0, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0]]> : tensor<9x3xui2>} : () -> tensor<9x3xui2>
    "func.return"(%0) : (tensor<9x3xui2>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<9x3xui2>
    %1 = "stablehlo.sort"(%0) ({
    ^bb0(%2: tensor<ui2>, %3: tensor<ui2>):
      %4 = "stablehlo.compare"(%2, %3) {comparison_direction = #stablehlo<comparison_direction LT>, compare_type = #stablehlo<comparison_type UNSIGNED>} : (tensor<ui2>, tensor<ui2>) -> tensor<i1>
      "stablehlo.return"(%4) : (tensor<i1>) -> ()
    }) {dimension = 0 : i64, is_stable = true} : (tensor<9x3xui2>) -> tensor<9x3xui2>
    %5 = "stablehlo.constant"() {value = dense<[[0, 0, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0], [0, 0, 3]]> : tensor<9x3xui2>} : () -> tensor<9x3xui2>
    "check.expect_eq"(%1, %5) : (tensor<9x3xui2>, tensor<9x3xui2>) -> ()
    "func.return"() : () -> ()
  }
}
