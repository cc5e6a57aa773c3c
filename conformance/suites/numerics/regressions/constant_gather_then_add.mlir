// Gathers columns of a constant at constant indices, and adds a constant to them. Every element must keep its place
// when the compiler works this out ahead of time.
// Reported in openxla/xla#34260.
module @constant_gather_then_add {
  func.func public @main() {
    %in = call @inputs() : () -> tensor<2x3xi32>
    %want = call @expected() : () -> tensor<2x3xi32>
    %got = call @computed(%in) : (tensor<2x3xi32>) -> tensor<2x3xi32>
    stablehlo.custom_call @check.expect_eq(%got, %want) {has_side_effect = true} : (tensor<2x3xi32>, tensor<2x3xi32>) -> ()
    return
  }
  func.func private @computed(%x: tensor<2x3xi32>) -> tensor<2x3xi32> {
    %table = stablehlo.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8]]> : tensor<2x4xi32>
    %indices = stablehlo.constant dense<[[3], [0], [1]]> : tensor<3x1xi32>
    %hundred = stablehlo.constant dense<100> : tensor<2x3xi32>
    %columns = "stablehlo.gather"(%table, %indices) <{
      dimension_numbers = #stablehlo.gather<offset_dims = [0], collapsed_slice_dims = [1], start_index_map = [1],
                                            index_vector_dim = 1>,
      slice_sizes = array<i64: 2, 1>
    }> : (tensor<2x4xi32>, tensor<3x1xi32>) -> tensor<2x3xi32>
    %sum = stablehlo.add %columns, %hundred : tensor<2x3xi32>
    %result = stablehlo.multiply %sum, %x : tensor<2x3xi32>
    return %result : tensor<2x3xi32>
  }
  func.func private @inputs() -> tensor<2x3xi32> {
    %x = stablehlo.constant dense<[[1, 1, 1], [2, 2, 2]]> : tensor<2x3xi32>
    return %x : tensor<2x3xi32>
  }
  func.func private @expected() -> tensor<2x3xi32> {
    %want = stablehlo.constant dense<[[104, 101, 102], [216, 210, 212]]> : tensor<2x3xi32>
    return %want : tensor<2x3xi32>
  }
}
