// An all_to_all of operands with different shapes.
module attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 2 : i32} {
  func.func public @main() -> () {
    %0 = "stablehlo.constant"() {value = dense<[1, 1]> : tensor<2xi32>} : () -> tensor<2xi32>
    %1 = "stablehlo.constant"() {value = dense<[2, 2, 2, 2]> : tensor<4xi32>} : () -> tensor<4xi32>
    %2, %3 = "stablehlo.all_to_all"(%0, %1) {split_dimension = 0 : i64, concat_dimension = 0 : i64, split_count = 2 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<2xi32>, tensor<4xi32>) -> (tensor<2xi32>, tensor<4xi32>)
    %4 = "stablehlo.constant"() {value = dense<[2, 2, 2, 2]> : tensor<4xi32>} : () -> tensor<4xi32>
    "check.expect_eq"(%3, %4) : (tensor<4xi32>, tensor<4xi32>) -> ()
    "func.return"() : () -> ()
  }
}
