// Takes a dynamic slice at a constant ui8 start whose top bit is set. The start is a large number, not a negative
// one, so it must be clamped to the end of the array.
// Reported in openxla/xla#48717.
module @constant_unsigned_slice_start {
  func.func public @main() {
    %in = call @inputs() : () -> tensor<5xi32>
    %want = call @expected() : () -> tensor<2xi32>
    %got = call @computed(%in) : (tensor<5xi32>) -> tensor<2xi32>
    stablehlo.custom_call @check.expect_eq(%got, %want) {has_side_effect = true} : (tensor<2xi32>, tensor<2xi32>) -> ()
    return
  }
  func.func private @computed(%x: tensor<5xi32>) -> tensor<2xi32> {
    %start = stablehlo.constant dense<130> : tensor<ui8>
    %result = stablehlo.dynamic_slice %x, %start, sizes = [2] : (tensor<5xi32>, tensor<ui8>) -> tensor<2xi32>
    return %result : tensor<2xi32>
  }
  func.func private @inputs() -> tensor<5xi32> {
    %x = stablehlo.constant dense<[3, 5, 7, 9, 11]> : tensor<5xi32>
    return %x : tensor<5xi32>
  }
  func.func private @expected() -> tensor<2xi32> {
    %want = stablehlo.constant dense<[9, 11]> : tensor<2xi32>
    return %want : tensor<2xi32>
  }
}
