// A pad crops the last row, and a windowed sum then pads that side. The last window must add a zero, not the cropped
// row.
// Reported in openxla/xla#48715.
module @crop_then_reduce_window {
  func.func public @main() {
    %in = call @inputs() : () -> tensor<4x1xi32>
    %want = call @expected() : () -> tensor<3x1xi32>
    %got = call @computed(%in) : (tensor<4x1xi32>) -> tensor<3x1xi32>
    stablehlo.custom_call @check.expect_eq(%got, %want) {has_side_effect = true} : (tensor<3x1xi32>, tensor<3x1xi32>) -> ()
    return
  }
  func.func private @computed(%x: tensor<4x1xi32>) -> tensor<3x1xi32> {
    %zero = stablehlo.constant dense<0> : tensor<i32>
    %cropped = stablehlo.pad %x, %zero, low = [0, 0], high = [-1, 0], interior = [0, 2]
        : (tensor<4x1xi32>, tensor<i32>) -> tensor<3x1xi32>
    %result = "stablehlo.reduce_window"(%cropped, %zero) <{
      window_dimensions = array<i64: 2, 1>, padding = dense<[[0, 1], [0, 0]]> : tensor<2x2xi64>
    }> ({
    ^bb0(%a: tensor<i32>, %b: tensor<i32>):
      %both = stablehlo.add %a, %b : tensor<i32>
      stablehlo.return %both : tensor<i32>
    }) : (tensor<3x1xi32>, tensor<i32>) -> tensor<3x1xi32>
    return %result : tensor<3x1xi32>
  }
  func.func private @inputs() -> tensor<4x1xi32> {
    %x = stablehlo.constant dense<[[1], [2], [4], [80]]> : tensor<4x1xi32>
    return %x : tensor<4x1xi32>
  }
  func.func private @expected() -> tensor<3x1xi32> {
    %want = stablehlo.constant dense<[[3], [6], [4]]> : tensor<3x1xi32>
    return %want : tensor<3x1xi32>
  }
}
