// Sorts by a key that the comparator computes with a reduce: the larger of an element and its negation. The program
// must compile, and order the elements by magnitude.
// Reported in openxla/xla#48160.
module @reduce_in_comparator {
  func.func public @main() {
    %in = call @inputs() : () -> tensor<4xi32>
    %want = call @expected() : () -> tensor<4xi32>
    %got = call @computed(%in) : (tensor<4xi32>) -> tensor<4xi32>
    stablehlo.custom_call @check.expect_eq(%got, %want) {has_side_effect = true} : (tensor<4xi32>, tensor<4xi32>) -> ()
    return
  }
  func.func private @computed(%x: tensor<4xi32>) -> tensor<4xi32> {
    %result = "stablehlo.sort"(%x) <{dimension = 0 : i64, is_stable = true}> ({
    ^bb0(%a: tensor<i32>, %b: tensor<i32>):
      %signs = stablehlo.constant dense<[1, -1]> : tensor<2xi32>
      %lowest = stablehlo.constant dense<-2147483648> : tensor<i32>
      %a_twice = stablehlo.broadcast_in_dim %a, dims = [] : (tensor<i32>) -> tensor<2xi32>
      %a_signed = stablehlo.multiply %a_twice, %signs : tensor<2xi32>
      %a_key = stablehlo.reduce(%a_signed init: %lowest) applies stablehlo.maximum across dimensions = [0]
          : (tensor<2xi32>, tensor<i32>) -> tensor<i32>
      %b_twice = stablehlo.broadcast_in_dim %b, dims = [] : (tensor<i32>) -> tensor<2xi32>
      %b_signed = stablehlo.multiply %b_twice, %signs : tensor<2xi32>
      %b_key = stablehlo.reduce(%b_signed init: %lowest) applies stablehlo.maximum across dimensions = [0]
          : (tensor<2xi32>, tensor<i32>) -> tensor<i32>
      %less = stablehlo.compare LT, %a_key, %b_key, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %less : tensor<i1>
    }) : (tensor<4xi32>) -> tensor<4xi32>
    return %result : tensor<4xi32>
  }
  func.func private @inputs() -> tensor<4xi32> {
    %x = stablehlo.constant dense<[-7, 2, 5, -3]> : tensor<4xi32>
    return %x : tensor<4xi32>
  }
  func.func private @expected() -> tensor<4xi32> {
    %want = stablehlo.constant dense<[2, -3, 5, -7]> : tensor<4xi32>
    return %want : tensor<4xi32>
  }
}
