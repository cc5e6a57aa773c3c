// Moves the rows of an array down by one, by updating it with a slice of itself, and reshapes it. The update must
// hold the rows as they were before any was overwritten.
// Reported in openxla/xla#49176.
module @update_with_own_slice {
  func.func public @main() {
    %in = call @inputs() : () -> tensor<5x2xi32>
    %want = call @expected() : () -> tensor<1x5x2xi32>
    %got = call @computed(%in) : (tensor<5x2xi32>) -> tensor<1x5x2xi32>
    stablehlo.custom_call @check.expect_eq(%got, %want) {has_side_effect = true} : (tensor<1x5x2xi32>, tensor<1x5x2xi32>) -> ()
    return
  }
  func.func private @computed(%x: tensor<5x2xi32>) -> tensor<1x5x2xi32> {
    %zero = stablehlo.constant dense<0> : tensor<i32>
    %one = stablehlo.constant dense<1> : tensor<i32>
    %rows = stablehlo.negate %x : tensor<5x2xi32>
    %top = stablehlo.slice %rows [0:4, 0:2] : (tensor<5x2xi32>) -> tensor<4x2xi32>
    %moved = stablehlo.dynamic_update_slice %rows, %top, %one, %zero
        : (tensor<5x2xi32>, tensor<4x2xi32>, tensor<i32>, tensor<i32>) -> tensor<5x2xi32>
    %result = stablehlo.reshape %moved : (tensor<5x2xi32>) -> tensor<1x5x2xi32>
    return %result : tensor<1x5x2xi32>
  }
  func.func private @inputs() -> tensor<5x2xi32> {
    %x = stablehlo.constant dense<[[1, 2], [3, 4], [5, 6], [7, 8], [9, 10]]> : tensor<5x2xi32>
    return %x : tensor<5x2xi32>
  }
  func.func private @expected() -> tensor<1x5x2xi32> {
    %want = stablehlo.constant dense<[[[-1, -2], [-1, -2], [-3, -4], [-5, -6], [-7, -8]]]> : tensor<1x5x2xi32>
    return %want : tensor<1x5x2xi32>
  }
}
