// A gather whose index vector is split.
module attributes {mhlo.num_partitions = 8 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["x"=2, "y"=4]>
  func.func private @inputs() -> (tensor<1x3xi32>, tensor<1x1x3x1xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[[0, 0, 0]]> : tensor<1x3xi32>} : () -> tensor<1x3xi32>
    %1 = "stablehlo.constant"() {value = dense<[[[[0], [0], [0]]]]> : tensor<1x1x3x1xi32>} : () -> tensor<1x1x3x1xi32>
    "func.return"(%0, %1) : (tensor<1x3xi32>, tensor<1x1x3x1xi32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<1x3xi32>, tensor<1x1x3x1xi32>)
    %2 = "sdy.sharding_constraint"(%0) {sharding = #sdy.sharding<@mesh, [{}, {"y"}]>} : (tensor<1x3xi32>) -> tensor<1x3xi32>
    %3 = "sdy.sharding_constraint"(%1) {sharding = #sdy.sharding<@mesh, [{}, {}, {"y"}, {}]>} : (tensor<1x1x3x1xi32>) -> tensor<1x1x3x1xi32>
    %4 = "stablehlo.gather"(%3, %2) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0, 1, 2], start_index_map = [0, 1, 2], index_vector_dim = 1>, indices_are_sorted = false, slice_sizes = array<i64: 1, 1, 1, 1>} : (tensor<1x1x3x1xi32>, tensor<1x3xi32>) -> tensor<1x1xi32>
    %5 = "stablehlo.constant"() {value = dense<[[0]]> : tensor<1x1xi32>} : () -> tensor<1x1xi32>
    "check.expect_eq"(%4, %5) : (tensor<1x1xi32>, tensor<1x1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
