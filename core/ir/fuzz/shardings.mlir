// Shardy's attributes. shardings.mlirbc is this file as jaxlib 0.10.2 sends it to a plugin.
module attributes {mhlo.num_partitions = 8 : i32} {
  sdy.mesh @mesh = <["a"=2, "b"=4], device_ids=[7, 6, 5, 4, 3, 2, 1, 0]>
  func.func @main(%x: tensor<8x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"a"}, {}]>}, %y: tensor<8x4xf32> {sdy.sharding = #sdy.sharding<mesh<["c"=8]>, [{"c":(1)2, ?}p3, {?}], replicated={"c":(2)4}>}) -> tensor<8x4xf32> {
    %0 = "sdy.manual_computation"(%x) <{in_shardings = #sdy.sharding_per_value<[<@mesh, [{"a"}, {}]>]>, manual_axes = #sdy<manual_axes{"a", "b"}>, out_shardings = #sdy.sharding_per_value<[<@mesh, [{"a"}, {}]>]>}> ({
    ^bb0(%tile: tensor<4x4xf32>):
      %1 = stablehlo.negate %tile : tensor<4x4xf32>
      sdy.return %1 : tensor<4x4xf32>
    }) : (tensor<8x4xf32>) -> tensor<8x4xf32>
    return %0 : tensor<8x4xf32>
  }
}
