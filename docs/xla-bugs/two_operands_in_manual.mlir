// An all_gather or an all_reduce of two operands, in a manual computation.
module attributes {mhlo.num_partitions = 2 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @m = <["p"=2]>
  func.func public @main() -> () {
    %0 = "sdy.manual_computation"() ({
      %1 = "stablehlo.partition_id"() : () -> tensor<ui32>
      %2 = "stablehlo.reshape"(%1) : (tensor<ui32>) -> tensor<1xui32>
      %3, %4 = "stablehlo.all_gather"(%2, %2) {all_gather_dim = 0 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, use_global_device_ids} : (tensor<1xui32>, tensor<1xui32>) -> (tensor<2xui32>, tensor<2xui32>)
      %5 = "stablehlo.add"(%3, %4) : (tensor<2xui32>, tensor<2xui32>) -> tensor<2xui32>
      "sdy.return"(%5) : (tensor<2xui32>) -> ()
    }) {in_shardings = #sdy.sharding_per_value<[]>, manual_axes = #sdy<manual_axes{"p"}>, out_shardings = #sdy.sharding_per_value<[<@m, [{}]>]>} : () -> tensor<2xui32>
    %6 = "stablehlo.constant"() {value = dense<[0, 2]> : tensor<2xui32>} : () -> tensor<2xui32>
    "check.expect_eq"(%0, %6) : (tensor<2xui32>, tensor<2xui32>) -> ()
    "func.return"() : () -> ()
  }
}
