// A gather from a split array by i8 indices.
module attributes {mhlo.num_partitions = 2 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @inputs() -> (tensor<2xi32>, tensor<1xi8>) {
    %0 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    %1 = "stablehlo.constant"() {value = dense<[0]> : tensor<1xi8>} : () -> tensor<1xi8>
    "func.return"(%0, %1) : (tensor<2xi32>, tensor<1xi8>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<2xi32>, tensor<1xi8>)
    %2 = "stablehlo.custom_call"(%0) {mhlo.sharding = "{devices=[2]<=[2]}", call_target_name = "Sharding"} : (tensor<2xi32>) -> tensor<2xi32>
    %3 = "stablehlo.gather"(%2, %1) {indices_are_sorted = false, dimension_numbers = #stablehlo.gather<offset_dims = [0], start_index_map = [0], index_vector_dim = 0>, slice_sizes = array<i64: 1>} : (tensor<2xi32>, tensor<1xi8>) -> tensor<1xi32>
    %4 = "stablehlo.constant"() {value = dense<[0]> : tensor<1xi32>} : () -> tensor<1xi32>
    "check.expect_eq"(%3, %4) : (tensor<1xi32>, tensor<1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
