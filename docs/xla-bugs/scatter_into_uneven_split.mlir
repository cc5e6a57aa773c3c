// A scatter into an array that is split unevenly loses its last element.
module attributes {mhlo.num_partitions = 2 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["x"=2]>
  func.func private @inputs() -> (tensor<i32>, tensor<1xi32>) {
    %0 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %1 = "stablehlo.constant"() {value = dense<[0]> : tensor<1xi32>} : () -> tensor<1xi32>
    "func.return"(%0, %1) : (tensor<i32>, tensor<1xi32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<i32>, tensor<1xi32>)
    %2 = "stablehlo.constant"() {value = dense<[0, 2, -1]> : tensor<3xi32>} : () -> tensor<3xi32>
    %3 = "stablehlo.scatter"(%2, %1, %0) ({
    ^bb0(%4: tensor<i32>, %5: tensor<i32>):
      "stablehlo.return"(%4) : (tensor<i32>) -> ()
    }) {scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 0>, unique_indices = false, indices_are_sorted = false} : (tensor<3xi32>, tensor<1xi32>, tensor<i32>) -> tensor<3xi32>
    %6 = "sdy.sharding_constraint"(%3) {sharding = #sdy.sharding<@mesh, [{"x"}]>} : (tensor<3xi32>) -> tensor<3xi32>
    %7 = "stablehlo.constant"() {value = dense<[0, 2, -1]> : tensor<3xi32>} : () -> tensor<3xi32>
    "check.expect_eq"(%6, %7) : (tensor<3xi32>, tensor<3xi32>) -> ()
    "func.return"() : () -> ()
  }
}
