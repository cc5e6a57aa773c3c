// Sums windows of one element, with negative padding only. The program must compile, and give the input without its
// last column.
// Reported in openxla/xla#48719.
module @unit_window_negative_padding {
  func.func public @main() {
    %in = call @inputs() : () -> tensor<2x3xi32>
    %want = call @expected() : () -> tensor<2x2xi32>
    %got = call @computed(%in) : (tensor<2x3xi32>) -> tensor<2x2xi32>
    stablehlo.custom_call @check.expect_eq(%got, %want) {has_side_effect = true} : (tensor<2x2xi32>, tensor<2x2xi32>) -> ()
    return
  }
  func.func private @computed(%x: tensor<2x3xi32>) -> tensor<2x2xi32> {
    %zero = stablehlo.constant dense<0> : tensor<i32>
    %result = "stablehlo.reduce_window"(%x, %zero) <{
      window_dimensions = array<i64: 1, 1>, padding = dense<[[0, 0], [0, -1]]> : tensor<2x2xi64>
    }> ({
    ^bb0(%a: tensor<i32>, %b: tensor<i32>):
      %both = stablehlo.add %a, %b : tensor<i32>
      stablehlo.return %both : tensor<i32>
    }) : (tensor<2x3xi32>, tensor<i32>) -> tensor<2x2xi32>
    return %result : tensor<2x2xi32>
  }
  func.func private @inputs() -> tensor<2x3xi32> {
    %x = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
    return %x : tensor<2x3xi32>
  }
  func.func private @expected() -> tensor<2x2xi32> {
    %want = stablehlo.constant dense<[[1, 2], [4, 5]]> : tensor<2x2xi32>
    return %want : tensor<2x2xi32>
  }
}
