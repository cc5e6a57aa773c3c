// Scatters one update at a ui8 index into 260 elements, more than a ui8 can count. The index is in bounds, so the
// update must be applied.
// Reported in openxla/xla#48718.
module @scatter_bound_exceeds_index_type {
  func.func public @main() {
    %in:2 = call @inputs() : () -> (tensor<1x1xui8>, tensor<1xi32>)
    %want = call @expected() : () -> tensor<3xi32>
    %got = call @computed(%in#0, %in#1) : (tensor<1x1xui8>, tensor<1xi32>) -> tensor<3xi32>
    stablehlo.custom_call @check.expect_eq(%got, %want) {has_side_effect = true} : (tensor<3xi32>, tensor<3xi32>) -> ()
    return
  }
  func.func private @computed(%index: tensor<1x1xui8>, %update: tensor<1xi32>) -> tensor<3xi32> {
    %ramp = stablehlo.iota dim = 0 : tensor<260xi32>
    %all = "stablehlo.scatter"(%ramp, %index, %update) <{
      scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0],
                                                     index_vector_dim = 1>
    }> ({
    ^bb0(%old: tensor<i32>, %new: tensor<i32>):
      %sum = stablehlo.add %old, %new : tensor<i32>
      stablehlo.return %sum : tensor<i32>
    }) : (tensor<260xi32>, tensor<1x1xui8>, tensor<1xi32>) -> tensor<260xi32>
    %result = stablehlo.slice %all [8:11] : (tensor<260xi32>) -> tensor<3xi32>
    return %result : tensor<3xi32>
  }
  func.func private @inputs() -> (tensor<1x1xui8>, tensor<1xi32>) {
    %index = stablehlo.constant dense<[[9]]> : tensor<1x1xui8>
    %update = stablehlo.constant dense<[40]> : tensor<1xi32>
    return %index, %update : tensor<1x1xui8>, tensor<1xi32>
  }
  func.func private @expected() -> tensor<3xi32> {
    %want = stablehlo.constant dense<[8, 49, 10]> : tensor<3xi32>
    return %want : tensor<3xi32>
  }
}
