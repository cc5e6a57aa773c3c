// A scatter of two arrays, with an update that is split.
module attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["x"=2, "y"=2]>
  func.func private @inputs() -> (tensor<1x2xi32>, tensor<1x1x1x1x2xi32>, tensor<1x2xi32>, tensor<1x1x1x1x2xi32>, tensor<3xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[[0, 0]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
    %1 = "stablehlo.constant"() {value = dense<[[[[[0, 0]]]]]> : tensor<1x1x1x1x2xi32>} : () -> tensor<1x1x1x1x2xi32>
    %2 = "stablehlo.constant"() {value = dense<[[0, 0]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
    %3 = "stablehlo.constant"() {value = dense<[[[[[0, 4]]]]]> : tensor<1x1x1x1x2xi32>} : () -> tensor<1x1x1x1x2xi32>
    %4 = "stablehlo.constant"() {value = dense<[0, 0, 4]> : tensor<3xi32>} : () -> tensor<3xi32>
    "func.return"(%0, %1, %2, %3, %4) : (tensor<1x2xi32>, tensor<1x1x1x1x2xi32>, tensor<1x2xi32>, tensor<1x1x1x1x2xi32>, tensor<3xi32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1, %2, %3, %4 = "func.call"() {callee = @inputs} : () -> (tensor<1x2xi32>, tensor<1x1x1x1x2xi32>, tensor<1x2xi32>, tensor<1x1x1x1x2xi32>, tensor<3xi32>)
    %5 = "sdy.sharding_constraint"(%0) {sharding = #sdy.sharding<@mesh, [{}, {"x"}]>} : (tensor<1x2xi32>) -> tensor<1x2xi32>
    %6, %7 = "stablehlo.scatter"(%1, %3, %4, %5, %2) ({
    ^bb0(%8: tensor<i32>, %9: tensor<i32>, %10: tensor<i32>, %11: tensor<i32>):
      "stablehlo.return"(%8, %9) : (tensor<i32>, tensor<i32>) -> ()
    }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0, 1], inserted_window_dims = [0, 1, 3], scatter_dims_to_operand_dims = [1, 3, 0], index_vector_dim = 0>, indices_are_sorted = false, unique_indices = false} : (tensor<1x1x1x1x2xi32>, tensor<1x1x1x1x2xi32>, tensor<3xi32>, tensor<1x2xi32>, tensor<1x2xi32>) -> (tensor<1x1x1x1x2xi32>, tensor<1x1x1x1x2xi32>)
    %12 = "stablehlo.constant"() {value = dense<[[[[[0, 0]]]]]> : tensor<1x1x1x1x2xi32>} : () -> tensor<1x1x1x1x2xi32>
    "check.expect_eq"(%6, %12) : (tensor<1x1x1x1x2xi32>, tensor<1x1x1x1x2xi32>) -> ()
    "func.return"() : () -> ()
  }
}
