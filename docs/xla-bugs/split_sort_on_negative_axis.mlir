// A sort of a split array along a negative axis.
module attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["x"=2, "y"=2]>
  func.func private @inputs() -> (tensor<2x2x1x2x1xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[[[[[0], [0]]], [[[0], [0]]]], [[[[0], [0]]], [[[0], [0]]]]]> : tensor<2x2x1x2x1xi32>} : () -> tensor<2x2x1x2x1xi32>
    "func.return"(%0) : (tensor<2x2x1x2x1xi32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<2x2x1x2x1xi32>
    %1 = "stablehlo.sort"(%0) ({
    ^bb0(%2: tensor<i32>, %3: tensor<i32>):
      %4 = "stablehlo.compare"(%2, %3) {comparison_direction = #stablehlo<comparison_direction GT>, compare_type = #stablehlo<comparison_type SIGNED>} : (tensor<i32>, tensor<i32>) -> tensor<i1>
      "stablehlo.return"(%4) : (tensor<i1>) -> ()
    }) {dimension = -4 : i64, is_stable = true} : (tensor<2x2x1x2x1xi32>) -> tensor<2x2x1x2x1xi32>
    %5 = "sdy.sharding_constraint"(%1) {sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}, {}, {}, {}]>} : (tensor<2x2x1x2x1xi32>) -> tensor<2x2x1x2x1xi32>
    %6 = "stablehlo.constant"() {value = dense<[[[[[0], [0]]], [[[0], [0]]]], [[[[0], [0]]], [[[0], [0]]]]]> : tensor<2x2x1x2x1xi32>} : () -> tensor<2x2x1x2x1xi32>
    "check.expect_eq"(%5, %6) : (tensor<2x2x1x2x1xi32>, tensor<2x2x1x2x1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
