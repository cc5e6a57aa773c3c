// Reads three elements at a start that is out of range, changes the first of them, and writes them back at the same
// start. The start must be clamped for all three elements, so the change lands third from the end.
// Reported in openxla/xla#48024.
module @nested_dynamic_update {
  func.func public @main() {
    %in:4 = call @inputs() : () -> (tensor<7xi32>, tensor<1xi32>, tensor<i32>, tensor<i32>)
    %want = call @expected() : () -> tensor<7xi32>
    %got = call @computed(%in#0, %in#1, %in#2, %in#3) : (tensor<7xi32>, tensor<1xi32>, tensor<i32>, tensor<i32>) -> tensor<7xi32>
    stablehlo.custom_call @check.expect_eq(%got, %want) {has_side_effect = true} : (tensor<7xi32>, tensor<7xi32>) -> ()
    return
  }
  func.func private @computed(%x: tensor<7xi32>, %new: tensor<1xi32>, %start: tensor<i32>, %offset: tensor<i32>) -> tensor<7xi32> {
    %part = stablehlo.dynamic_slice %x, %start, sizes = [3] : (tensor<7xi32>, tensor<i32>) -> tensor<3xi32>
    %changed = stablehlo.dynamic_update_slice %part, %new, %offset
        : (tensor<3xi32>, tensor<1xi32>, tensor<i32>) -> tensor<3xi32>
    %result = stablehlo.dynamic_update_slice %x, %changed, %start
        : (tensor<7xi32>, tensor<3xi32>, tensor<i32>) -> tensor<7xi32>
    return %result : tensor<7xi32>
  }
  func.func private @inputs() -> (tensor<7xi32>, tensor<1xi32>, tensor<i32>, tensor<i32>) {
    %x = stablehlo.constant dense<[1, 2, 3, 4, 5, 6, 7]> : tensor<7xi32>
    %new = stablehlo.constant dense<[50]> : tensor<1xi32>
    %start = stablehlo.constant dense<6> : tensor<i32>
    %offset = stablehlo.constant dense<0> : tensor<i32>
    return %x, %new, %start, %offset : tensor<7xi32>, tensor<1xi32>, tensor<i32>, tensor<i32>
  }
  func.func private @expected() -> tensor<7xi32> {
    %want = stablehlo.constant dense<[1, 2, 3, 4, 50, 6, 7]> : tensor<7xi32>
    return %want : tensor<7xi32>
  }
}
