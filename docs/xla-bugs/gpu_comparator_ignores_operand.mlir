// A stable sort whose comparator ignores an operand.
module {
  func.func private @inputs() -> (tensor<2xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    "func.return"(%0) : (tensor<2xi32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<2xi32>
    %1 = "stablehlo.sort"(%0) ({
    ^bb0(%2: tensor<i32>, %3: tensor<i32>):
      %4 = "stablehlo.compare"(%3, %3) {comparison_direction = #stablehlo<comparison_direction LT>, compare_type = #stablehlo<comparison_type SIGNED>} : (tensor<i32>, tensor<i32>) -> tensor<i1>
      "stablehlo.return"(%4) : (tensor<i1>) -> ()
    }) {is_stable = true, dimension = 0 : i64} : (tensor<2xi32>) -> tensor<2xi32>
    %5 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    "check.expect_eq"(%1, %5) : (tensor<2xi32>, tensor<2xi32>) -> ()
    "func.return"() : () -> ()
  }
}
