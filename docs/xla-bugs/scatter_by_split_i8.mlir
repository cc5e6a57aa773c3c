// A scatter by i8 indices that are split.
module attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["x"=2, "y"=2]>
  func.func private @inputs() -> (tensor<2x3xi8>, tensor<1xi32>, tensor<2x3xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[[0, 0, 0], [0, 0, 0]]> : tensor<2x3xi8>} : () -> tensor<2x3xi8>
    %1 = "stablehlo.constant"() {value = dense<[0]> : tensor<1xi32>} : () -> tensor<1xi32>
    %2 = "stablehlo.constant"() {value = dense<[[0, 0, 0], [0, 0, 0]]> : tensor<2x3xi32>} : () -> tensor<2x3xi32>
    "func.return"(%0, %1, %2) : (tensor<2x3xi8>, tensor<1xi32>, tensor<2x3xi32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1, %2 = "func.call"() {callee = @inputs} : () -> (tensor<2x3xi8>, tensor<1xi32>, tensor<2x3xi32>)
    %3 = "sdy.sharding_constraint"(%0) {sharding = #sdy.sharding<@mesh, [{"y"}, {"x"}]>} : (tensor<2x3xi8>) -> tensor<2x3xi8>
    %4 = "stablehlo.scatter"(%1, %3, %2) ({
    ^bb0(%5: tensor<i32>, %6: tensor<i32>):
      "stablehlo.return"(%5) : (tensor<i32>) -> ()
    }) {scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 2>, indices_are_sorted = false, unique_indices = false} : (tensor<1xi32>, tensor<2x3xi8>, tensor<2x3xi32>) -> tensor<1xi32>
    %7 = "stablehlo.constant"() {value = dense<[0]> : tensor<1xi32>} : () -> tensor<1xi32>
    "check.expect_eq"(%4, %7) : (tensor<1xi32>, tensor<1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
