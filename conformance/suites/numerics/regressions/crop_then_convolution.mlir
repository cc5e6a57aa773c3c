// A pad crops the first column, and a convolution then pads that side. The convolution must see a zero there, not the
// cropped element.
// Reported in openxla/xla#48715.
module @crop_then_convolution {
  func.func public @main() {
    %in:2 = call @inputs() : () -> (tensor<1x1x4x1xi32>, tensor<1x2x1x1xi32>)
    %want = call @expected() : () -> tensor<1x1x3x1xi32>
    %got = call @computed(%in#0, %in#1) : (tensor<1x1x4x1xi32>, tensor<1x2x1x1xi32>) -> tensor<1x1x3x1xi32>
    stablehlo.custom_call @check.expect_eq(%got, %want) {has_side_effect = true} : (tensor<1x1x3x1xi32>, tensor<1x1x3x1xi32>) -> ()
    return
  }
  func.func private @computed(%x: tensor<1x1x4x1xi32>, %kernel: tensor<1x2x1x1xi32>) -> tensor<1x1x3x1xi32> {
    %zero = stablehlo.constant dense<0> : tensor<i32>
    %cropped = stablehlo.pad %x, %zero, low = [0, 0, -1, 0], high = [0, 0, 0, 0], interior = [0, 1, 0, 0]
        : (tensor<1x1x4x1xi32>, tensor<i32>) -> tensor<1x1x3x1xi32>
    %result = stablehlo.convolution(%cropped, %kernel) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f],
        window = {pad = [[0, 0], [1, 0]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
        : (tensor<1x1x3x1xi32>, tensor<1x2x1x1xi32>) -> tensor<1x1x3x1xi32>
    return %result : tensor<1x1x3x1xi32>
  }
  func.func private @inputs() -> (tensor<1x1x4x1xi32>, tensor<1x2x1x1xi32>) {
    %x = stablehlo.constant dense<[[[[9], [1], [2], [3]]]]> : tensor<1x1x4x1xi32>
    %kernel = stablehlo.constant dense<[[[[10]], [[1]]]]> : tensor<1x2x1x1xi32>
    return %x, %kernel : tensor<1x1x4x1xi32>, tensor<1x2x1x1xi32>
  }
  func.func private @expected() -> tensor<1x1x3x1xi32> {
    %want = stablehlo.constant dense<[[[[1], [12], [23]]]]> : tensor<1x1x3x1xi32>
    return %want : tensor<1x1x3x1xi32>
  }
}
