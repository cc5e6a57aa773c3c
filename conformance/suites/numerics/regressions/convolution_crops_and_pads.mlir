// A convolution that sums four features crops one column on the left and pads one on the right. The padded column
// must be zero, and take nothing from the next row.
// Reported in openxla/xla#48713.
module @convolution_crops_and_pads {
  func.func public @main() {
    %in:2 = call @inputs() : () -> (tensor<2x2xf32>, tensor<1x1x4x4xf32>)
    %want = call @expected() : () -> tensor<1x2x2x4xf32>
    %got = call @computed(%in#0, %in#1) : (tensor<2x2xf32>, tensor<1x1x4x4xf32>) -> tensor<1x2x2x4xf32>
    stablehlo.custom_call @check.expect_eq(%got, %want) {has_side_effect = true} : (tensor<1x2x2x4xf32>, tensor<1x2x2x4xf32>) -> ()
    return
  }
  func.func private @computed(%x: tensor<2x2xf32>, %kernel: tensor<1x1x4x4xf32>) -> tensor<1x2x2x4xf32> {
    %image = stablehlo.broadcast_in_dim %x, dims = [1, 2] : (tensor<2x2xf32>) -> tensor<1x2x2x4xf32>
    %result = stablehlo.convolution(%image, %kernel) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f],
        window = {pad = [[0, 0], [-1, 1]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
        : (tensor<1x2x2x4xf32>, tensor<1x1x4x4xf32>) -> tensor<1x2x2x4xf32>
    return %result : tensor<1x2x2x4xf32>
  }
  func.func private @inputs() -> (tensor<2x2xf32>, tensor<1x1x4x4xf32>) {
    %x = stablehlo.constant dense<[[1.0, 2.0], [3.0, 5.0]]> : tensor<2x2xf32>
    %kernel = stablehlo.constant dense<1.0> : tensor<1x1x4x4xf32>
    return %x, %kernel : tensor<2x2xf32>, tensor<1x1x4x4xf32>
  }
  func.func private @expected() -> tensor<1x2x2x4xf32> {
    %want = stablehlo.constant dense<[[[[8.0, 8.0, 8.0, 8.0], [0.0, 0.0, 0.0, 0.0]],
                                       [[20.0, 20.0, 20.0, 20.0], [0.0, 0.0, 0.0, 0.0]]]]> : tensor<1x2x2x4xf32>
    return %want : tensor<1x2x2x4xf32>
  }
}
