// Takes a dynamic slice of a dynamic slice, with the second start past the end of the first slice. Each start must be
// clamped to its own operand, so the result stays inside the first slice.
// Reported in jax-ml/jax#40849.
module @nested_dynamic_slice {
  func.func public @main() {
    %in:3 = call @inputs() : () -> (tensor<8xi32>, tensor<i32>, tensor<i32>)
    %want = call @expected() : () -> tensor<2xi32>
    %got = call @computed(%in#0, %in#1, %in#2) : (tensor<8xi32>, tensor<i32>, tensor<i32>) -> tensor<2xi32>
    stablehlo.custom_call @check.expect_eq(%got, %want) {has_side_effect = true} : (tensor<2xi32>, tensor<2xi32>) -> ()
    return
  }
  func.func private @computed(%x: tensor<8xi32>, %first: tensor<i32>, %second: tensor<i32>) -> tensor<2xi32> {
    %part = stablehlo.dynamic_slice %x, %first, sizes = [3] : (tensor<8xi32>, tensor<i32>) -> tensor<3xi32>
    %result = stablehlo.dynamic_slice %part, %second, sizes = [2] : (tensor<3xi32>, tensor<i32>) -> tensor<2xi32>
    return %result : tensor<2xi32>
  }
  func.func private @inputs() -> (tensor<8xi32>, tensor<i32>, tensor<i32>) {
    %x = stablehlo.constant dense<[11, 12, 13, 14, 15, 16, 17, 18]> : tensor<8xi32>
    %first = stablehlo.constant dense<1> : tensor<i32>
    %second = stablehlo.constant dense<4> : tensor<i32>
    return %x, %first, %second : tensor<8xi32>, tensor<i32>, tensor<i32>
  }
  func.func private @expected() -> tensor<2xi32> {
    %want = stablehlo.constant dense<[13, 14]> : tensor<2xi32>
    return %want : tensor<2xi32>
  }
}
