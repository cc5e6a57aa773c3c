// Gathers one row at a constant ui16 index whose top bit is set. The index is a large number, not a negative one, so
// it must be clamped to the last row.
// Reported in openxla/xla#48717.
module @constant_unsigned_gather_index {
  func.func public @main() {
    %in = call @inputs() : () -> tensor<3x2xi32>
    %want = call @expected() : () -> tensor<2xi32>
    %got = call @computed(%in) : (tensor<3x2xi32>) -> tensor<2xi32>
    stablehlo.custom_call @check.expect_eq(%got, %want) {has_side_effect = true} : (tensor<2xi32>, tensor<2xi32>) -> ()
    return
  }
  func.func private @computed(%x: tensor<3x2xi32>) -> tensor<2xi32> {
    %index = stablehlo.constant dense<[40000]> : tensor<1xui16>
    %result = "stablehlo.gather"(%x, %index) <{
      dimension_numbers = #stablehlo.gather<offset_dims = [0], collapsed_slice_dims = [0], start_index_map = [0],
                                            index_vector_dim = 0>,
      slice_sizes = array<i64: 1, 2>
    }> : (tensor<3x2xi32>, tensor<1xui16>) -> tensor<2xi32>
    return %result : tensor<2xi32>
  }
  func.func private @inputs() -> tensor<3x2xi32> {
    %x = stablehlo.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
    return %x : tensor<3x2xi32>
  }
  func.func private @expected() -> tensor<2xi32> {
    %want = stablehlo.constant dense<[5, 6]> : tensor<2xi32>
    return %want : tensor<2xi32>
  }
}
