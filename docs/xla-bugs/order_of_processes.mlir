// A group that spans replicas and partitions has its members in the wrong order.
module attributes {mhlo.num_partitions = 2 : i32, mhlo.num_replicas = 2 : i32} {
  sdy.mesh @m = <["p"=2]>
  func.func public @main() -> () {
    %0 = "sdy.manual_computation"() ({
      %1 = "stablehlo.replica_id"() : () -> tensor<ui32>
      %2 = "stablehlo.reshape"(%1) : (tensor<ui32>) -> tensor<1xui32>
      %3 = "stablehlo.all_gather"(%2) {all_gather_dim = 0 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>} : (tensor<1xui32>) -> tensor<4xui32>
      "sdy.return"(%3) : (tensor<4xui32>) -> ()
    }) {in_shardings = #sdy.sharding_per_value<[]>, manual_axes = #sdy<manual_axes{"p"}>, out_shardings = #sdy.sharding_per_value<[<@m, [{}]>]>} : () -> tensor<4xui32>
    %4 = "stablehlo.constant"() {value = dense<[0, 1, 0, 1]> : tensor<4xui32>} : () -> tensor<4xui32>
    "check.expect_eq"(%0, %4) : (tensor<4xui32>, tensor<4xui32>) -> ()
    "func.return"() : () -> ()
  }
}
